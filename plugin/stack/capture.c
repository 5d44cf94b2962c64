#include "plugin/stack/capture.h"

record_ref capture_path(struct capture *capture, struct registers registers, enum walk_start start,
                        enum region_priority priority)
{
    if (EXCHANGE(capture->busy, true))
        return 0;
    walk_forget_stacks(&capture->walk);
    walk_stack(&capture->walk, &registers, start);
    record_ref path = walk_to_path(&capture->walk, priority);
    STORE(capture->busy, false);
    return path;
}

#include "graphs/model/steps.h"

struct steps steps_find(const timeline *course)
{
    size_t count;
    const struct record_window *windows = timeline_windows(course->job, 0, &count);
    return (struct steps){count ? windows[count / 2].pacers[0].path : PROFILE_ROOT, 0};
}

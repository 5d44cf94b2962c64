/* A thread's Python frames. Lock-free and safe in signal handlers; may change errno. */
#ifndef ODDRANK_PYTHON_FRAMES_H
#define ODDRANK_PYTHON_FRAMES_H

#include "plugin/python/places.h"

/* Of a deeper stack, the innermost frames are kept. */
enum { PYTHON_DEPTH_LIMIT = 1024 };

/* Large: keep it off the stack. */
struct python_stack {
    size_t depth;
    bool is_cut;
    bool is_collecting; /* this thread or another is in the garbage collector */
    bool is_finalizing; /* this thread ends the interpreter, and is past the handlers of atexit */
    struct python_reader reader;
    char text[PYTHON_TEXT_SIZE];
    struct python_frame {
        struct python_place place;
        uintptr_t anchor; /* an address in the native frame that runs it; 0 on 3.9 */
        uintptr_t address;
    } frames[PYTHON_DEPTH_LIMIT + 1]; /* innermost first, with room for one of the owner's */
};

/* Of this thread if `tid` is 0. `reader` is NULL or the stack's. False if they cannot be read. */
bool python_stack_read(struct python_stack *stack, struct python_reader *reader, int tid);

/* A frame's code object, and the byte of it that the frame has got to. */
uintptr_t python_frame_code(struct python_reader *reader, uintptr_t frame);
int64_t python_frame_offset(struct python_reader *reader, uintptr_t frame, uintptr_t code);

/* The same whenever this thread's frames are. It reads directly: see struct python_reader. */
uint64_t python_stack_key(void);

#endif

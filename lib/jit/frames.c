#include "jit/frames.h"

#include "jit/jit.h"

/* Weak, so that only a host which has the unwinder anyway links to it; a static one has no other way to name it. */
extern RegisterFrames linked_register __asm__("__register_frame_info") __attribute__((weak));
extern DeregisterFrames linked_deregister __asm__("__deregister_frame_info") __attribute__((weak));

static void find_unwinder(Unwinder *unwinder) {
    bool is_linked = linked_register && linked_deregister;
    unwinder->remove =
        is_linked ? linked_deregister : (DeregisterFrames *)jit_find_in_process("__deregister_frame_info");
    if (unwinder->remove)
        unwinder->add = is_linked ? linked_register : (RegisterFrames *)jit_find_in_process("__register_frame_info");
}

void frames_register(Unwinder *unwinder, Frames *frames, const void *start) {
    if (!unwinder->add) find_unwinder(unwinder);
    if (unwinder->add) unwinder->add(frames->start = start, (void *)frames->record);
}

void frames_deregister(Unwinder *unwinder, Frames *frames) {
    if (frames->start) unwinder->remove(frames->start);
}

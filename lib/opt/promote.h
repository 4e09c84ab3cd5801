#pragma once

#include "pass/pass.h"

/* Turns into SSA values the slots that are only loaded and stored, whole and as one type. Says whether there were any.
 * It needs forwards resolved, and leaves them so. */
bool promote_slots(Job *job);

/* The scalar passes. Each has a file of its own, which says what it does. */
#pragma once

#include "pass/pass.h"

Pass opt_remove_dead_code;

#pragma once

#include "pass/pass.h"

/* Turns division and remainder by a constant into products and shifts. It runs late, since other passes understand a
 * division better than what it becomes. */
Changed expand_divisions(Job *job);

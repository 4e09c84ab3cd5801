/* What the target gives the driver of pass/device.h, and what those steps agree on. */
#pragma once

#include "pass/device.h"

/* Loads from this space read the uniforms, at a constant offset. Only `agx_lower` makes them. */
enum { AGX_SPACE_UNIFORM = 101 };

/* A generic pointer is a device address, or has one of these in its upper word and an offset in the lower. */
#define AGX_SHARED_TAG 0xfffffffeU
#define AGX_LOCAL_TAG 0xfffffffcU

void agx_adopt(Job *job);
Pass agx_lower, agx_arrange, agx_emit;

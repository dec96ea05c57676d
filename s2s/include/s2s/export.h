#pragma once

/* Marks what the shared library exports. Everything else is hidden. */
#define S2S_API __attribute__((visibility("default")))

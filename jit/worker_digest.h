/* jit/worker_digest.h: the SHA-256 of the worker's program, in hexadecimal.
 * The build generates it, so that libjvm's build id changes whenever the worker does. */
#pragma once

extern const char worker_digest[];

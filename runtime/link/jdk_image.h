/* runtime/link/jdk_image.h: lib/modules, through the JDK's libjimage. Any thread may call, in any state. */
#pragma once

#include "runtime/base/base.h"

/* Java reads through our mapping if it is there when Java first looks, and otherwise makes a second one. */
void jdk_image_open(void);

/* The image is opened on first use, by when the program may have taken every other descriptor. */
void jdk_image_reserve_descriptor(void);

/* The bytes of a file of this module, from malloc, or NULL. */
uint8_t *jdk_image_read(const char *module, const char *file_name, size_t *size_bytes);

/* A class of the image now has its copy in metaspace. Every so often this lets go of the pages read so far, which the
 * kernel maps sixteen at a time and would otherwise count as resident for good. */
void jdk_image_note_copied(size_t size_bytes);

/* runtime/boot/hotspot_options.h: the -XX options that scripts written for HotSpot may pass. */
#pragma once

enum hotspot_option { HOTSPOT_UNKNOWN, HOTSPOT_SWITCH, HOTSPOT_NUMBER, HOTSPOT_TEXT };

enum hotspot_option hotspot_option_kind(const char *name);

/* runtime/inspect/html_report.h: one self-contained page about a run. */
#pragma once

#include "runtime/model/thread.h"

/* Without HtmlReport nothing was sampled, so the page has the present state alone. False, with errno set, on failure.
 * Stops the world. */
MUST_CHECK bool html_report_write(struct thread *self, const char *path);

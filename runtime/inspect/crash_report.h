/* runtime/inspect/crash_report.h: what the VM says when it dies of a fault or an abort.
 * The report goes to standard error and to a file; the process then ends with SIGABRT. */
#pragma once

/* Installs the signal handlers. */
void crash_report_init(void);

/* Labelled runs, for a suite that runs many tests in one process. A program that runs one test needs
 * no header at all. Builds with tracesift's flags find this file, and define TRACESIFT.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef TRACESIFT_H
#define TRACESIFT_H

#ifdef __cplusplus
extern "C" {
#endif

enum tracesift_outcome { TRACESIFT_PASS = 1, TRACESIFT_FAIL, TRACESIFT_SKIP };

/* From now on, what this process and its children do belongs to a run of this name. */
void tracesift_begin_run(const char *name);

/* Ends the run. One that is cut short by a crash, a time-out or `exit` gets its command's label. One
 * that is still open when the next begins has jumped past this call, and fails. */
void tracesift_end_run(enum tracesift_outcome outcome);

#ifdef __cplusplus
}
#endif

#endif

/* Running a job on one back end. */
#ifndef PARACONV_RUN_H
#define PARACONV_RUN_H

#include "engine/workspace.h"

/* `reported` says that the caller will read the report. */
paraconv_status pc_run_job(pc_workspace *workspace, int64_t limit, pc_job *job, bool reported,
                           paraconv_report *report, paraconv_error *error);

/* The same for a program with a loop. */
paraconv_status pc_run_loop(pc_workspace *workspace, int64_t limit, pc_job *job,
                            paraconv_report *report, paraconv_error *error);

#endif

/* A job, checked against its plan and put into the engine's terms. */
#ifndef PARACONV_JOB_H
#define PARACONV_JOB_H

#include "engine/plan.h"

enum { PC_VALUE, PC_WEIGHT, PC_BLANK, PC_FIELDS };
enum { PC_RESULT, PC_RESIDUAL, PC_STRESS, PC_ENERGY, PC_FLUX, PC_OUTPUTS };

typedef struct pc_source {
  paraconv_view view;
  paraconv_view kept; /* if its data is not NULL: a device copy of a part of `view` */
  bool filling;       /* that copy is not there yet: this job's tiles write it */
} pc_source;

typedef struct pc_field {
  const char *name;
  paraconv_type type;
  int64_t components; /* 0 if the plan does not use this field */
  pc_source *sources;
  int64_t count;
} pc_field;

typedef struct pc_job {
  const paraconv_plan *plan;
  paraconv_job given;
  paraconv_box box;
  pc_field fields[PC_FIELDS];
  paraconv_view outputs[PC_OUTPUTS];
  bool any_on_host, any_on_device;
} pc_job;

/* Release `job` afterwards, also after a failure. */
paraconv_status pc_job_take(pc_job *job, const paraconv_plan *plan, const paraconv_job *given,
                            paraconv_error *error);
void pc_job_release(pc_job *job);

#endif

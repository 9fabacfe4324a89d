/* Executing a job: the choice of device, and the fall from a failed GPU to the CPU. */
#include "engine/context.h"
#include "engine/run.h"

#include <time.h>

/* Work is values times (taps + SAMPLE_COST), as moving a sample costs about that many taps. The
 * least for a GPU is about 100^3 values under a 9-tap Gaussian. */
static const double SAMPLE_COST = 32, LEAST_GPU_WORK = 6e7, TRANSFORM_COST = 200;

bool pc_gains_from_gpu(const paraconv_plan *plan) {
  double work = 0;
  PC_EACH_STEP(&plan->program) {
    if (step->cutoff)
      work += (double)pc_planes_between(&plan->program, step) * TRANSFORM_COST;
    if (!step->weights)
      continue;
    const pc_stencil *stencil = &step->weights->stencil;
    const double taps =
        stencil->terms ? stencil->terms * (stencil->taps[0] + stencil->taps[1] + stencil->taps[2])
                       : (double)pc_stencil_volume(stencil);
    work += (double)pc_planes_between(&plan->program, step) * (taps + SAMPLE_COST);
  }
  work *= (double)pc_max(plan->program.loop.rounds, 1);
  return pc_is_tuned(&plan->options) ||
         work * (double)pc_box_volume(&plan->output_domain) >= LEAST_GPU_WORK;
}

static paraconv_status run_in(pc_workspace *workspace, const paraconv_context_options *options,
                              pc_job *job, bool reported, paraconv_report *report,
                              paraconv_error *error) {
  workspace->idle_limit = options->idle_limit;
  workspace->keeps_old_versions = options->keep_old_versions;
  return job->plan->program.loop.rounds
             ? pc_run_loop(workspace, options->memory_limit, job, report, error)
             : pc_run_job(workspace, options->memory_limit, job, reported, report, error);
}

static bool has_met_partners(const pc_job *job) { return job->partners && job->partners->met; }

/* Gives PARACONV_NO_DEVICE with the reason, and sets `excused`, where the CPU is meant to run. */
static paraconv_status try_gpu(paraconv_context *context, pc_job *job, bool reported,
                               paraconv_report *report, bool *excused, paraconv_error *error) {
  const paraconv_device device = context->options.device;
  *excused = true;
  if (device == PARACONV_DEVICE_CPU)
    return PC_FAIL(error, PARACONV_NO_DEVICE, "The CPU was chosen.");
  if (device == PARACONV_DEVICE_AUTOMATIC && !job->any_on_device && !pc_gains_from_gpu(job->plan))
    return PC_FAIL(error, PARACONV_NO_DEVICE, "The field is too small to gain from a GPU.");
  bool placed = true;
  paraconv_status status = pc_context_start_gpu(context, &placed, error);
  if (!placed)
    return PC_FAIL(error, PARACONV_NO_DEVICE, "This rank is past the GPU ranks of its host.");
  *excused = false;
  if (status == PARACONV_OK)
    status = run_in(&context->gpu, &context->options, job, reported, report, error);
  if (status == PARACONV_DEVICE_ERROR || status == PARACONV_OUT_OF_MEMORY)
    pc_context_stop(&context->gpu);
  if (!pc_cutoff_of(&job->plan->program) || has_met_partners(job) ||
      (status != PARACONV_LIMIT && status != PARACONV_OUT_OF_MEMORY))
    return status;
  const paraconv_error cause = *error;
  *excused = true;
  return PC_FAIL(
      error, PARACONV_NO_DEVICE,
      "A Spectral Cutoff does not go in tiles, and the GPU cannot take this piece, so it "
      "is for the CPU. %.300s",
      cause.message);
}

static paraconv_status run_somewhere(paraconv_context *context, pc_job *job, bool reported,
                                     paraconv_report *report, paraconv_error *error) {
  paraconv_error why = {""};
  bool excused = false;
  const paraconv_status status = try_gpu(context, job, reported, report, &excused, &why);
  const bool failed = status == PARACONV_DEVICE_ERROR || status == PARACONV_OUT_OF_MEMORY;
  const bool automatic = context->options.device == PARACONV_DEVICE_AUTOMATIC;
  if (status == PARACONV_OK)
    return status;
  if (excused && job->any_on_device)
    return PC_FAIL(error, PARACONV_INVALID, "The CPU cannot use views of device memory. %s",
                   why.message);
  if (!excused && (!automatic || job->any_on_device || has_met_partners(job) ||
                   !(failed || status == PARACONV_NO_DEVICE)))
    return PC_FAIL(error, status, "%s", why.message);
  report->gpu_failed = failed;
  pc_add_note(report->notes, sizeof report->notes, why.message);
  PC_TRY(pc_context_start_cpu(context, error));
  if (!pc_cutoff_of(&job->plan->program))
    return run_in(&context->cpu, &context->options, job, reported, report, error);
  /* One tile is the whole piece: no limit can hold, and it is too much to keep. */
  const paraconv_status whole =
      run_in(&context->cpu, &(const paraconv_context_options){0}, job, reported, report, error);
  if (context->cpu.bytes > context->cpu.backend->table->modest_bytes)
    pc_context_stop(&context->cpu);
  return whole;
}

double pc_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

paraconv_status pc_execute(paraconv_context *context, pc_job *job, paraconv_report *report,
                           paraconv_error *error) {
  const double start = pc_now();
  paraconv_report ours = {.gpu = -1};
  if (job->plan->mesh.samples)
    return PC_FAIL(error, PARACONV_INVALID, "A mesh's plan needs paraconv_mesh_execute.");
  PC_EACH_FIELD(&job->plan->program, PC_OUTPUT) { PC_TRY(pc_check_apart(job, id, error)); }
  if (!pc_box_empty(&job->box))
    PC_TRY(run_somewhere(context, job, report != NULL, &ours, error));
  ours.seconds = pc_now() - start;
  return report ? pc_write_struct(report, &ours, sizeof ours, "report", error) : PARACONV_OK;
}

paraconv_status paraconv_execute(paraconv_context *context, const paraconv_plan *plan,
                                 const paraconv_job *job, paraconv_report *report,
                                 paraconv_error *error) {
  pc_clear_message(error);
  if (!context || !plan)
    return PC_FAIL(error, PARACONV_INVALID, "The context or the plan is NULL.");
  if (report)
    PC_TRY(pc_write_struct(report, &(const paraconv_report){.gpu = -1}, sizeof *report, "report",
                           error));
  pc_job taken;
  paraconv_status status = pc_job_take(&taken, plan, job, false, error);
  if (status == PARACONV_OK)
    status = pc_execute(context, &taken, report, error);
  pc_job_release(&taken);
  return status;
}

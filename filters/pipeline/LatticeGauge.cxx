// The part of LatticeUpdate that measures the input before the plans can be final.
#include "pipeline/LatticeUpdate.h"

namespace paraconv {

void LatticeUpdate::Gauge(const RunJob &run, Copies &copies, std::vector<double> &greatest) const {
  const std::array<std::vector<Batch>, 2> batches = this->Batches();
  for (const Step &step : this->Steps) {
    const Task &task = *step.Arrays.Work;
    if (task.Gauge.empty())
      continue;
    const paraconv_output output{task.Gauge.c_str(), {}};
    paraconv_plan_options options = step.Options;
    options.outputs = &output.name, options.output_count = 1;
    const GridPlan plan(this->Spec, this->Shape.Grid(), options);
    std::vector<paraconv_range> ranges(step.Arrays.Components + 1);
    paraconv_range *const place = ranges.data();
    double &most = greatest.at(&task - this->Spec.Tasks.data());
    for (const Batch &batch : batches[task.Centering]) {
      const Sources sources = this->SourcesOf(step, batch, copies);
      paraconv_job job = JobOver(batch.Hull, sources);
      job.outputs = &output, job.output_count = 1, job.ranges = &place;
      this->Log.AddJob(run(plan, job, 0), plan.Info());
      copies.FreeBuffers();
      for (int c = 0; c < step.Arrays.Components; c++)
        most = std::max(most, ranges[c].finite[1]);
    }
  }
}

void LatticeUpdate::Calibrate(const std::vector<double> &greatest) {
  for (Step &step : this->Steps) {
    const Task &task = *step.Arrays.Work;
    if (task.Gauge.empty())
      continue;
    FilterSpec calibrated = this->Spec;
    task.Calibrate(calibrated.Options, greatest.at(&task - this->Spec.Tasks.data()));
    step.Plan = this->PlanStep(calibrated, step.Arrays).Plan;
  }
}

} // namespace paraconv

// The part of LatticeUpdate that gives tallies in place of arrays.
#include "pipeline/LatticeUpdate.h"

namespace paraconv {

// The widest kernel comes first, and its sources serve the others unless Crop moves their boxes.
void LatticeUpdate::Sweep(const RunJob &run, Copies &copies, Tallies &tallies) const {
  if (this->Steps.empty())
    return;
  const Operands &arrays = this->Steps.front().Arrays;
  std::vector<Batch> batches;
  for (const Part &part : this->OwnParts(arrays.Work->Centering))
    batches.push_back({part.Samples, {part.Member}});
  for (const Batch &batch : Joined(std::move(batches), arrays.Components)) {
    Sources sources;
    for (const Step &step : this->Steps) {
      const Box box = Intersection(batch.Hull, step.Plan.Info().output_domain);
      if (IsEmpty(box))
        continue;
      if (sources[0].empty() || this->Spec.HasCrop()) {
        copies.FreeBuffers();
        sources = this->SourcesOf(step, {box, batch.Members}, copies);
        std::for_each(sources.begin(), sources.end(), GiveVersions);
      }
      paraconv_job job = JobOver(box, sources);
      const Tallies::Room room = tallies.Offer(*arrays.Work, job);
      this->Record(step, job, run(step.Plan, job, Volume(box) * arrays.Components));
      tallies.Add(step.Width, room);
    }
  }
}

} // namespace paraconv

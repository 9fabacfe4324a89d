// The part of LatticeUpdate for a global kernel, under which each rank computes the share that the
// library gives it, whichever blocks it has.
#include "pipeline/LatticeUpdate.h"

namespace paraconv {
namespace {

Box ShareOf(const GridPlan &plan, int rank, int ranks) {
  Box share{};
  Call(paraconv_plan_share, plan.Get(), rank, ranks, &share);
  return IsEmpty(share) ? Box{} : share;
}

} // namespace

// Each sample is lent by one block of one rank, so no stale ghost can get in.
LatticeUpdate::Sources LatticeUpdate::LentBy(const Step &step) const {
  const Operands &arrays = step.Arrays;
  Sources sources;
  for (const Part &part : this->OwnParts(arrays.Work->Centering)) {
    const auto viewsOf = [&](const ArrayInfo &array, paraconv_type type) {
      return this->Fields.at({array.Centering, array.Name, type}).Within(part);
    };
    for (const paraconv_view &view : InputViews(arrays, part.Samples, [&](const ArrayInfo &array) {
           return viewsOf(array, arrays.InputType);
         }))
      sources[0].push_back(view);
    if (arrays.Weight)
      sources[1].push_back(viewsOf(*arrays.Weight, arrays.WeightType).at(0));
  }
  return sources;
}

void LatticeUpdate::SweepShares(const Ranks &ranks, const RunJob &run, Tallies &tallies) const {
  for (const Step &step : this->Steps) {
    Sources sources;
    paraconv_job job{};
    Tallies::Room room;
    ranks.Together([&] {
      sources = this->LentBy(step);
      job = JobOver(ShareOf(step.Plan, ranks.Rank(), ranks.Count()), sources);
      room = tallies.Offer(*step.Arrays.Work, job);
    });
    const paraconv_report report = run(step.Plan, job, this->ValuesOf(step));
    ranks.Together([&] {
      this->Record(step, job, report);
      tallies.Add(step.Width, room);
    });
  }
}

// Collective: brings each block its part of `shares`, which are the outputs over this rank's.
void LatticeUpdate::DealOut(const Ranks &ranks, const Step &step,
                            const std::vector<paraconv_output> &shares, Copies &copies,
                            const ResultsByMember &results) const {
  const paraconv_centering centering = step.Arrays.Work->Centering;
  std::vector<paraconv_transfer> transfers;
  std::vector<Views> received(shares.size());
  HaloBuffers halos;
  ranks.Together([&] {
    std::vector<paraconv_piece> pieces;
    for (int rank = 0; rank < ranks.Count(); rank++) {
      const Box share = ShareOf(step.Plan, rank, ranks.Count());
      pieces.push_back({rank, share, share});
    }
    std::vector<paraconv_need> needs;
    for (size_t member = 0; member < this->Shape.Members().size() && ranks.Count() > 1; member++)
      needs.push_back(
          {this->Shape.Members()[member].Source->Rank, this->JobBox(member, centering)});
    transfers = PlanTransfers(pieces, needs, ranks.Rank());
    halos = NewHalos(ranks.Rank());
    for (size_t i = 0; i < shares.size(); i++) {
      const paraconv_view &share = shares[i].view;
      const paraconv_field source{&share, 1};
      for (const paraconv_transfer &transfer : transfers)
        Call(paraconv_halos_add, halos.get(), &transfer, &source, share.type, share.components,
             &received[i].emplace_back());
    }
  });
  this->Log.Exchange(ranks, halos.get());
  ranks.Together([&] {
    const BoxIndex incoming(transfers.size(), [&](size_t t) {
      return transfers[t].to_rank == ranks.Rank() ? transfers[t].box : Box{};
    });
    for (const auto &[member, arrays] : results)
      for (size_t i = 0; i < shares.size(); i++) {
        const Box box = this->JobBox(member, centering);
        vtkDataArray *array = arrays[step.FirstResult + i].Array;
        Views parts{shares[i].view};
        for (const size_t t : incoming.Meeting({box}))
          parts.push_back(received[i][t]);
        if (shares[i].view.data != array->GetVoidPointer(0))
          copies.Add(std::move(parts), array, box);
      }
    copies.Run();
    copies.FreeBuffers();
  });
}

void LatticeUpdate::ExecuteShares(const Ranks &ranks, const RunJob &run, OutputPool &pool,
                                  Copies &copies,
                                  std::vector<vtkSmartPointer<vtkDataObject>> &outputs) const {
  ResultsByMember results;
  ranks.Together([&] { results = this->NewOutputs(pool, copies, outputs); });
  for (const Step &step : this->Steps) {
    Sources sources;
    paraconv_job job{};
    Targets targets;
    std::vector<double> changes;
    ranks.Together([&] {
      const Box share = ShareOf(step.Plan, ranks.Rank(), ranks.Count());
      const bool alone =
          results.size() == 1 && !IsEmpty(share) &&
          Same(share, this->JobBox(results.begin()->first, step.Arrays.Work->Centering));
      sources = this->LentBy(step);
      job = JobOver(share, sources);
      targets = TargetsOf(step, alone ? &results.begin()->second : nullptr, copies, job);
      changes.resize(step.Arrays.Work->Changes.empty() ? 0 : step.Options.iterations);
      job.changes = changes.data();
    });
    const paraconv_report report = run(step.Plan, job, this->ValuesOf(step));
    ranks.Together([&] {
      this->Record(step, job, report);
      targets.SetRanges();
      if (!changes.empty() && ranks.Rank() == 0)
        this->Log.AddSeries({step.Arrays.Work->Changes, changes});
    });
    this->DealOut(ranks, step, targets.Outputs, copies, results);
  }
}

} // namespace paraconv

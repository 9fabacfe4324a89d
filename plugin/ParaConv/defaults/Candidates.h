// The arrays that a property may select, alike on all ranks that run the script.
#pragma once

#include <string>
#include <vector>

class vtkMultiProcessController;
class vtkSMProperty;

namespace paraconv {

struct Candidate {
  int Association = 0;
  std::string Name;
  int Roles = 0; // a bit for each attribute type that it is the active array of
};

/// The ranks under pvbatch --sym, where each sees only its own piece; else null.
vtkMultiProcessController *SymmetricRanks();

/// Collective.
bool OnAnyRank(bool condition);

/// In ParaView's order: points before cells, then by name. Collective.
std::vector<Candidate> CandidatesOf(vtkSMProperty *selection);

} // namespace paraconv

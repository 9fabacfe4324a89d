#include "Candidates.h"

#include <vtkDataSetAttributes.h>
#include <vtkMultiProcessController.h>
#include <vtkMultiProcessStream.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkProcessModule.h>
#include <vtkSMArrayListDomain.h>
#include <vtkSMProperty.h>

#include <map>

namespace paraconv {
namespace {

using Roles = std::map<std::pair<int, std::string>, int>;

Roles OnThisRank(vtkSMArrayListDomain *domain) {
  domain->Update(nullptr); // a script's updates do not reach the domain by themselves
  vtkPVDataInformation *data = domain->GetInputDataInformation("Input");
  Roles found;
  for (unsigned i = 0; data && i < domain->GetNumberOfStrings(); i++) {
    const std::string name = domain->GetString(i);
    if (domain->GetNoneString() && name == domain->GetNoneString())
      continue;
    const int association = domain->GetFieldAssociation(i);
    int &roles = found[{association, name}];
    for (const int role : {vtkDataSetAttributes::SCALARS, vtkDataSetAttributes::VECTORS})
      if (auto *active = data->GetAttributeInformation(association)->GetAttributeInformation(role))
        roles |= (name == active->GetName()) << role;
  }
  return found;
}

void Pool(vtkMultiProcessController &ranks, Roles &found) {
  vtkMultiProcessStream own;
  own << static_cast<int>(found.size());
  for (const auto &[array, roles] : found)
    own << array.first << array.second << roles;
  std::vector<vtkMultiProcessStream> all;
  ranks.AllGather(own, all);
  for (vtkMultiProcessStream &stream : all) {
    int count = 0;
    for (stream >> count; count > 0; count--) {
      Candidate array;
      stream >> array.Association >> array.Name >> array.Roles;
      found[{array.Association, array.Name}] |= array.Roles;
    }
  }
}

} // namespace

vtkMultiProcessController *SymmetricRanks() {
  vtkProcessModule *process = vtkProcessModule::GetProcessModule();
  const bool symmetric =
      process->GetSymmetricMPIMode() && process->GetNumberOfLocalPartitions() > 1;
  return symmetric ? process->GetGlobalController() : nullptr;
}

bool OnAnyRank(bool condition) {
  const int own = condition;
  int any = own;
  if (vtkMultiProcessController *ranks = SymmetricRanks())
    ranks->AllReduce(&own, &any, 1, vtkCommunicator::MAX_OP);
  return any != 0;
}

std::vector<Candidate> CandidatesOf(vtkSMProperty *selection) {
  Roles found = OnThisRank(selection->FindDomain<vtkSMArrayListDomain>());
  if (vtkMultiProcessController *ranks = SymmetricRanks())
    Pool(*ranks, found);
  std::vector<Candidate> candidates;
  for (const auto &[array, roles] : found)
    candidates.push_back({array.first, array.second, roles});
  return candidates;
}

} // namespace paraconv

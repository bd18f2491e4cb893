// What a Slurm allocation grants, for sites that do not enforce it by affinity or control group.
// Outside an allocation, none of these changes anything.
#pragma once

#include "agent/platform/local_platform.hpp"
#include "agent/platform/node/node.hpp"

namespace crosstune::platform {

void keep_to_allocation(Node& node, const Environment& environment);

/// Where the allocation has no GPU, hides the node's from all that the platform starts.
void hide_gpus_not_granted(LocalPlatform& local);

/// Takes the GPUs out of the list, unless they are the allocation's.
void drop_gpus_not_granted(DeviceList& list, const LocalPlatform& local);

} // namespace crosstune::platform

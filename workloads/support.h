/* All that a workload needs apart from objects.h. */
#pragma once

#include "support/checksum.h"
#include "support/failure.h"
#include "support/order.h"
#include "support/random.h"
#include "support/scratch.h"
#include "workload.h"

/* The whole of objcore. object.h states the rules of ownership, status.h those of failure. */
#pragma once

#include <oc/bytes.h>
#include <oc/dict.h>
#include <oc/float.h>
#include <oc/gc.h>
#include <oc/int.h>
#include <oc/list.h>
#include <oc/object.h>
#include <oc/set.h>
#include <oc/share.h>
#include <oc/str.h>
#include <oc/tuple.h>
#include <oc/unboxed.h>
#include <oc/version.h>

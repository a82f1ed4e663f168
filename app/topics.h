#pragma once

#include "core/hunt/check.h"
#include "core/hunt/first_value.h"
#include "core/hunt/lanes.h"
#include "core/hunt/narrow.h"
#include "core/inside/amdgpu/survey.h"
#include "core/inside/analyses.h"
#include "core/inside/lineage.h"
#include "core/inside/registers/live.h"
#include "core/inside/registers/pressure.h"
#include "core/inside/registers/resources.h"
#include "core/inside/registers/spills.h"
#include "core/inside/rewrites.h"
#include "core/inside/uniformity.h"

namespace irstep::app {

/// All that a replay of `opt` or `llc` can be asked.
constexpr std::array topics{
    &inside::uniformityTopic,   &inside::pressureTopic, &hunt::checkTopic,
    &hunt::optionalPassesTopic, &hunt::moduleTopic,     &hunt::narrowTopic,
    &inside::rewritesTopic,     &inside::lineageTopic,  &inside::analysesTopic,
    &inside::surveyTopic,       &inside::liveTopic,     &inside::spillsTopic,
    &inside::resourcesTopic,    &hunt::walkTopic,       &hunt::marksTopic,
};

inline void listen(const record::Session& session) {
  replay::listen(session, topics);
}

} // namespace irstep::app

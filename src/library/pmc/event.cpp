#include "library/pmc/event.h"

#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::pmc {

void refuse(const hw::Chip& chip, const hw::Block& block, Event event) {
  const std::string subject = text(chip.name, ": block ", block.name);
  if (event.instance >= block.instances) {
    throw std::runtime_error(text(subject, " has ", block.instances,
                                  block.instances == 1 ? " instance" : " instances", ", and instance ",
                                  event.instance, " was asked for"));
  }
  if (event.flags > kEveryCycle) {
    throw std::invalid_argument(text(subject, " was given event flags ", hex(event.flags),
                                     ", and only 1 and 2, which accumulate, are supported"));
  }
  if (event.flags != 0 && !block.has(hw::kAccumulates)) {
    throw std::invalid_argument(
        text(subject, " cannot accumulate, as the flags of event ", event.id, " ask"));
  }
  throw std::runtime_error(text(subject, " has a select field for event ids up to ", block.max_event,
                                ", and event ", event.id, " is too wide for it"));
}

}  // namespace aqlprof::pmc

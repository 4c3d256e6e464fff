#include "weft/sim/tracer.h"

#include <sstream>

#include <fmt/core.h>

#include "weft/runtime/platform/payload.h"

namespace weft::sim {
namespace {

using detail::Action;

const char* verb(Action action) {
  switch (action) {
    case Action::spawn:
      return "spawn";
    case Action::yield:
      return "yield";
    case Action::suspend:
      return "suspend";
    case Action::wake:
      return "wake";
    case Action::join:
      return "join";
    case Action::cancel:
      return "cancel";
    case Action::sleep:
      return "sleep";
    case Action::stop:
      return "stop";
    case Action::lock:
      return "lock";
    case Action::try_lock:
      return "try_lock";
    case Action::unlock:
      return "unlock";
    case Action::send:
      return "send";
    case Action::recv:
      return "recv";
    case Action::close:
      return "close";
    case Action::listen:
      return "listen";
    case Action::accept:
      return "accept";
    case Action::connect:
      return "connect";
    case Action::shutdown:
      return "shutdown";
    case Action::handle:
      return "handle";
    case Action::crash:
      return "crash";
    case Action::end:
      return "end";
    case Action::load:
      return "load";
    case Action::store:
      return "store";
    case Action::exchange:
      return "exchange";
    case Action::compare_exchange:
      return "compare_exchange";
    case Action::fetch_add:
      return "fetch_add";
    case Action::fetch_and:
      return "fetch_and";
    case Action::fetch_or:
      return "fetch_or";
    case Action::fence:
      return "fence";
    case Action::heavy_fence:
      return "heavy_fence";
    case Action::raise:
      return "throw";
    case Action::spin:
      return "spin";
    case Action::wait:
      return "wait";
    case Action::notify:
      return "notify";
    case Action::acquire:
      return "acquire";
    case Action::release:
      return "release";
    case Action::set:
      return "set";
    case Action::reset:
      return "reset";
    case Action::select:
      return "select";
    case Action::drain:
      return "drain";
    case Action::call:
      return "call";
    case Action::monitor:
      return "monitor";
    case Action::offload:
      return "blocking";
    case Action::begin_job:
      return "begin job";
    case Action::end_job:
      return "end job";
    case Action::open:
      return "open";
    case Action::read:
      return "read";
    case Action::write:
      return "write";
    case Action::sync:
      return "sync";
    case Action::resize:
      return "resize";
    case Action::measure:
      return "size of";
    case Action::rename:
      return "rename";
    case Action::remove:
      return "remove";
    case Action::make_directory:
      return "make directory";
    case Action::list:
      return "list";
    case Action::look_up:
      return "look up";
    case Action::fault:
      return "fault";
    case Action::fail:
      return "fails:";
  }
  return "";
}

std::string show(const detail::Payload& payload) {
  if (payload.print == nullptr) return detail::describe(*payload.type);
  std::ostringstream text;
  payload.print(text, payload.value);
  std::string shown = std::move(text).str();
  return shown.contains('\0') ? fmt::format("{} bytes", shown.size()) : shown;
}

// As a signed number. Anything as large as an address is left out, since it may differ next time.
std::string show(std::uint64_t bits, std::size_t size) {
  constexpr std::int64_t kLargestShown = std::int64_t{1} << 32U;
  const std::size_t unused = 64 - 8 * size;
  const std::int64_t value = static_cast<std::int64_t>(bits << unused) >> unused;
  return value > kLargestShown ? "..." : std::to_string(value);
}

}  // namespace

void Tracer::reset() {
  if (counts_.empty()) return;
  counts_.clear();
  actors_.clear();
  objects_.clear();
}

std::string Tracer::number(const std::string& kind, bool is_given) {
  const unsigned count = ++counts_[kind];
  return is_given && count == 1 ? kind : fmt::format("{}#{}", kind, count);
}

void Tracer::name_task(const Actor& actor, const detail::Task& task, detail::TaskName name) {
  const bool is_given = !name.given.empty();
  std::string kind(is_given ? name.given : "fiber");
  if (name.type != nullptr) kind = detail::describe(*name.type);
  if (!actor.team->name.empty()) kind = fmt::format("{}/{}", actor.team->name, kind);
  objects_[&task] = actors_[actor.index] = number(kind, is_given);
}

void Tracer::name_object(const void* object, const char* kind) {
  objects_[object] = number(kind, false);
}

std::string Tracer::name_of(const Actor& actor) const {
  const auto found = actors_.find(actor.index);
  if (found != actors_.end()) return found->second;
  const Team& team = *actor.team;
  return fmt::format("{}{}thread#{}", team.name, team.name.empty() ? "" : "/", actor.id - team.id);
}

std::string Tracer::name_on_its_node(const Actor& actor) const {
  return name_of(actor).substr(actor.team->name.empty() ? 0 : actor.team->name.size() + 1);
}

std::string Tracer::name_of(const void* object) const {
  const auto found = objects_.find(object);
  return found != objects_.end() ? found->second : std::string();
}

std::string Tracer::describe(Action action, const void* object,
                             const detail::Payload* payload) const {
  std::string text = verb(action);
  if (payload != nullptr) text += ' ' + show(*payload);
  if (const std::string name = name_of(object); !name.empty()) {
    text += (payload != nullptr ? " -> " : " ") + name;
  }
  return text;
}

std::string Tracer::describe(const detail::Access& access, std::uint64_t found) const {
  if (access.size == 0 || access.is_internal) return verb(access.action);
  const std::string text = describe(access.action, access.object, nullptr);
  const std::string operand = show(access.operand, access.size);
  if (access.action == Action::store) return fmt::format("{} = {}", text, operand);
  if (access.action == Action::load) return fmt::format("{} = {}", text, show(found, access.size));
  return fmt::format("{} {} (was {})", text, operand, show(found, access.size));
}

}  // namespace weft::sim

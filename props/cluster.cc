#include "weft/props/cluster.h"

#include <fmt/chrono.h>

#include "weft/runtime/io/request.h"
#include "weft/runtime/platform/text.h"
#include "weft/sim/world.h"

namespace weft {
namespace {

using namespace std::chrono_literals;
using detail::trap;
using sim::Machine;
using sim::world;

constexpr std::size_t kMostNodes = 4096;

template <class Deed>
void act(const std::string& words, Site site, Deed deed) {
  const detail::Unwatched unwatched;
  world().use_machine();
  world().dispatcher.pass_through_kernel();
  world().tell(words, site);
  deed();
  world().pass_turn();
}

void expect_stoppable(const Machine& machine, Site site) {
  if (machine.index == 0) trap("the test's own node cannot be stopped: add one to a Cluster", site);
}

void stop_or_start(Machine& machine, const char* verb, void (Machine::*deed)(), Site site) {
  expect_stoppable(machine, site);
  act(verb + machine.options.name, site, [&] { (machine.*deed)(); });
}

void block(sim::Links::Blockage blockage, Site site) {
  act(describe(blockage), site, [&] { world().links.block(std::move(blockage)); });
}

}  // namespace

const std::string& Node::name() const { return machine_->options.name; }

Address Node::address(std::uint16_t port, Address::Family family) const {
  Address address = sim::Host::address_of(machine_->index, family);
  address.port = port;
  return address;
}

bool Node::is_up() const { return machine_->is_up(); }

void Node::kill(Site site) const { stop_or_start(*machine_, "kill ", &Machine::kill, site); }
void Node::pause(Site site) const { stop_or_start(*machine_, "pause ", &Machine::pause, site); }
void Node::resume(Site site) const { stop_or_start(*machine_, "resume ", &Machine::resume, site); }

void Node::cut_power(Site site) const {
  stop_or_start(*machine_, "cut the power of ", &Machine::cut_power, site);
}

void Node::restart(Site site) const {
  expect_stoppable(*machine_, site);
  act("restart " + name(), site, [this] {
    machine_->kill();
    machine_->start();
  });
}

void Node::signal(int number, Site site) const {
  if (number < 1 || number >= NSIG) trap(fmt::format("there is no signal {}", number), site);
  act(fmt::format("signal {} to {}", number, name()), site, [&] { machine_->signal(number); });
}

Result<> Node::join(Deadline deadline, Site site) const {
  using namespace detail;
  step(Action::join, nullptr, site);
  FiberRecord& self = blocking_fiber(site);
  if (!is_up()) return {};
  {
    const Unwatched unwatched;
    machine_->awaiting_end.push_back(self.next_wake());
  }
  const Wakeup wakeup =
      park(self, WaitReason::plain("for a node to end", site), Cancellable::yes, deadline);
  if (wakeup != Wakeup::signalled) return interrupted(wakeup);
  return {};
}

void Node::reset_connections(Site site) const {
  act("reset the connections of " + name(), site, [this] { machine_->reset_connections(); });
}

void Node::shift_wall_clock(Clock::duration by, Site site) const {
  act(fmt::format("shift the wall clock of {} by {}", name(), std::chrono::duration<double>(by)),
      site, [&] { machine_->clock.shift_wall(by); });
}

void Node::set_clock_drift(int parts_per_million, Site site) const {
  if (parts_per_million < -sim::NodeClock::kMillion / 2 ||
      parts_per_million > sim::NodeClock::kMillion) {
    trap("a clock's drift must be from -500,000 to 1,000,000 parts per million", site);
  }
  act(fmt::format("drift the clocks of {} by {} ppm", name(), parts_per_million), site,
      [&] { machine_->set_drift(parts_per_million); });
}

void Node::set_free_space(std::uint64_t bytes, Site site) const {
  act(fmt::format("leave {} bytes free on {}", bytes, name()), site,
      [&] { machine_->disk.set_free_space(bytes); });
}

void Node::inject(Fault fault, std::uint64_t chances_to_pass, Site site) const {
  const detail::Unwatched unwatched;
  if (fault <= Fault::pause) expect_stoppable(*machine_, site);
  world().saboteur.script(*machine_, fault, chances_to_pass);
}

Result<std::string> Node::read_file(std::string_view path) const {
  const detail::Unwatched unwatched;
  const Result<sim::InodePointer> file = machine_->disk.names.open(path, {});
  if (!file) return detail::failure(file.error());
  if ((*file)->is_directory()) return sim::refuse(EISDIR);
  std::string text((*file)->contents.size(), '\0');
  (*file)->contents.read(WritableBytes(text), 0);
  return text;
}

Result<> Node::write_file(std::string_view path, std::string_view text) const {
  const detail::Unwatched unwatched;
  if (const std::error_code error = detail::check_path(path)) return detail::failure(error);
  return machine_->disk.names.plant(path, text);
}

Node this_node() { return Node(world().use_machine()); }

// A node may wake the test's fibers, so only the simulator can tell whether they are deadlocked.
Cluster::Cluster() : scheduler_(detail::this_thread().scheduler) {
  if (world().setup().grain != Grain::operations) trap("a Cluster needs Grain::operations");
  if (world().use_machine().index != 0) trap("only the test can make a Cluster, and not a node");
  if (scheduler_ != nullptr) scheduler_->add_outsider();
}

Cluster::~Cluster() {
  const detail::Unwatched unwatched;
  for (const Node& node : nodes_) node.machine_->retire();
  if (scheduler_ != nullptr) scheduler_->remove_outsider();
}

Node Cluster::add(NodeOptions options, std::function<void()> entry, Site site) {
  const detail::Unwatched unwatched;
  options.name = detail::trim(options.name);
  const std::string& name = options.name;
  if (name.empty() || Address::parse(name, 0) || detail::fold_case(name) == "localhost" ||
      world().find_machine(name) != nullptr) {
    trap(fmt::format("a node cannot be called '{}': it needs a name of its own", name), site);
  }
  if (!entry) trap(fmt::format("node {} has no entry function", name), site);
  if (world().machines.size() > kMostNodes) trap("a run can have at most 4,096 nodes", site);
  const auto files = std::exchange(options.files, {});
  const Node node(world().add_machine(std::move(options), std::move(entry)));
  for (const auto& [path, text] : files) {
    if (const Result<> written = node.write_file(path, text); !written) {
      trap(fmt::format("node {} cannot have the file '{}': {}", node.name(), path,
                       written.error().message()),
           site);
    }
  }
  node.machine_->start();
  return nodes_.emplace_back(node);
}

std::vector<bool> Cluster::group_of(const Nodes& nodes) {
  sim::Group group(world().machines.size());
  for (const Node& node : nodes) group[node.machine_->index] = true;
  return group;
}

void Cluster::partition(const Nodes& side, Site site) const {
  Nodes other = nodes_;
  std::erase_if(other, [&](const Node& node) { return std::ranges::contains(side, node); });
  partition(side, other, site);
}

void Cluster::partition(const Nodes& side, const Nodes& other, Site site) {
  block({sim::Passage::cut, group_of(side), group_of(other)}, site);
}

void Cluster::partition_one_way(const Nodes& from, const Nodes& to, Site site) {
  block({sim::Passage::cut, group_of(from), group_of(to), false}, site);
}

void Cluster::hold(const Nodes& side, const Nodes& other, Site site) {
  block({sim::Passage::held, group_of(side), group_of(other)}, site);
}

void Cluster::reconnect(Site site) {
  act("reconnect", site, [] { world().links.lift_all(); });
}

void heal(Site site) {
  act("heal", site, [] { world().saboteur.heal(); });
}

void expect_within(Clock::duration limit, const std::function<bool()>& has_happened, Site site) {
  struct Watchdog {
    ~Watchdog() {
      const detail::Unwatched unwatched;
      world().timeline.cancel(timer);
    }
    void bark() const {
      if (caller.is_dead) return;
      sim::Dispatcher& dispatcher = world().dispatcher;
      dispatcher.fail(sim::FailureKind::livelock,
                      fmt::format("no progress within {}{}", std::chrono::duration<double>(limit),
                                  dispatcher.describe_waits()),
                      site);
    }

    const sim::Process& caller;
    Clock::duration limit;
    Site site;
    detail::Timer timer;
  } watchdog{world().use_machine().process(),
             std::clamp(limit, Clock::duration::zero(), Clock::duration::max() / 4), site};
  watchdog.timer.callback = sim::call_of<&Watchdog::bark>(watchdog);
  const Clock::time_point end = world().timeline.now() + watchdog.limit;
  // The last call begins at the limit, and has a little time of its own.
  {
    const detail::Unwatched unwatched;
    world().timeline.set(watchdog.timer, end + watchdog.limit / 100 + 20ms);
  }

  // Often at first, and then a hundred times in all.
  for (Clock::duration pause = 10us; !has_happened();
       pause = std::min(2 * pause, watchdog.limit / 100)) {
    if (world().timeline.now() >= end) watchdog.bark();
    sleep(std::min(pause, end - world().timeline.now()), site).value();
  }
}

Clock::duration simulated_time() { return world().timeline.now().time_since_epoch(); }

}  // namespace weft

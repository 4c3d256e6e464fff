// Generated programs on supervision trees, against the models of supervision and of mailboxes.
#include <deque>

#include "weft/props/property.h"
#include "weft/props/suites/ledger.h"
#include "weft/props/suites/tree.h"
#include "weft/runtime/isolate.h"
#include "weft/tests/support/matchers.h"

namespace weft::suites {
namespace {

using namespace std::chrono_literals;
using Kind = Deed::Kind;

class Grove;

struct Letter {
  using Reply = std::size_t;
  Kind kind;
  std::size_t number;
};
struct Ring {};

// One life of an isolate.
struct Leaf {
  Leaf(Grove& owner, std::size_t own_node);
  Leaf(const Leaf&) = delete;
  Leaf& operator=(const Leaf&) = delete;
  ~Leaf();

  Next on(Letter letter);
  void on(Call<Letter> call);
  void on(const Reply<Letter>& reply);
  void on(Ring /*ring*/) { --expected; }
  Next on(Shutdown /*shutdown*/);

  Grove& grove;
  std::size_t node;
  std::size_t life;
  int expected = 0;  // Timers and replies.
};

class Grove {
 public:
  // With `is_wild`, a round may have many endings. The model of supervision cannot tell their
  // order, so only what holds for every order is checked.
  Grove(const TreeProgram& program, bool is_wild)
      : program_(program),
        is_wild_(is_wild),
        model_(program.nodes),
        places_(program.nodes.size()) {}

  void perform() {
    set_log_sink([](const LogLine& /*line*/) {});
    Runtime runtime({.workers = program_.shards});
    IsolateSpec spec;
    spec.add<Leaf>({.slots = 9, .mailbox_capacity = kMailboxCapacity, .turns_per_tick = 2});
    const Isolates isolates = boot(runtime, std::move(spec)).value();
    const RunResult result = runtime.run([this] { play(); });
    EXPECT_TRUE(result || result.error().code == Error::escalated) << problem_of(result);
    EXPECT_TRUE(is_wild_ || result.has_value() != model_.has_escalated);
    EXPECT_EQ(problem_of(runtime.run()), "");  // After an escalation, the rounds go on.
    check();
    EXPECT_EQ(isolates.dropped_messages(), mail.settle());
    for (const Place& place : places_) EXPECT_EQ(place.living, 0);
  }

  void begin_life(std::size_t node, Leaf* leaf) {
    const detail::Unwatched unwatched;
    EXPECT_EQ(++places_[node].living, 1) << "a child has two lives at once";
    ++places_[node].starts;
    places_[node].leaf = leaf;
    if (leaf == nullptr) return;
    lives_[self()] = leaf->life;
    events += '+' + std::to_string(node);
  }
  void note_stop(std::size_t node) {
    off_the_record([&] { events += '-' + std::to_string(node); });
  }
  void end_life(std::size_t node) {
    const detail::Unwatched unwatched;
    places_[node].leaf = nullptr, --places_[node].living;
  }

  // `send` gets the handle and the letter, and gives what the mailbox said.
  template <class Send>
  void post(int sender, std::size_t node, Kind kind, Send send) {
    const Handle<Leaf> handle = resolve<Leaf>(std::to_string(node % places_.size()));
    // Its name is there a moment before it has been built.
    if (!lives_.contains(handle)) return;
    const std::size_t number = mail.begin_send(sender, lives_[handle]);
    mail.end_send(number, send(handle, Letter{kind, number}));
  }

  MailLedger mail;
  std::string events;

 private:
  struct Place {
    int living = 0;
    unsigned starts = 0;
    Leaf* leaf = nullptr;
    Channel<Kind> orders{1};  // A fiber's.
  };

  SupervisorSpec spec_of(std::size_t parent) {
    const TreeNode& own = program_.nodes[parent];
    SupervisorSpec spec{own.strategy, own.max_restarts, kWindow, own.shard * 100us};
    for (const std::size_t node : model_.children_of(parent)) {
      const TreeNode& child = program_.nodes[node];
      const ChildOptions options{std::to_string(node), child.restart,
                                 child.shard % program_.shards};
      if (child.kind == TreeNode::Kind::supervisor) spec.add_supervisor(options, spec_of(node));
      if (child.kind == TreeNode::Kind::fiber)
        spec.add_fiber(options, [this, node] { obey(node); });
      if (child.kind != TreeNode::Kind::isolate) continue;
      spec.add_isolate(options, [this, node] { return Leaf(*this, node); });
    }
    return spec;
  }

  void obey(std::size_t node) {
    begin_life(node, nullptr);
    const Result<Kind> order = places_[node].orders.recv();
    end_life(node);
    if (!order) note_stop(node);
    if (order == Kind::crash) throw std::runtime_error("as told");
  }

  void play() {
    const Supervisor root = supervise(spec_of(0)).value();
    model_.start(0);
    for (std::size_t round = 0; round < program_.rounds.size(); ++round) {
      EXPECT_OK(sleep(1s));
      check();
      has_ending_ = false;
      TaskGroup group;
      int sender = 0;
      for (const Deed deed : program_.rounds[round]) {
        if (is_allowed(deed, round))
          group.spawn([this, deed](int who) { act(who, deed); }, sender++);
      }
    }
    EXPECT_OK(sleep(1s));
    model_.stop(0);
  }

  bool is_allowed(Deed deed, std::size_t round) {
    if (deed.kind < Kind::crash || is_wild_) return true;
    const std::size_t node = deed.node % places_.size();
    const bool is_leaf = program_.nodes[node].kind != TreeNode::Kind::supervisor;
    if (deed.kind != Kind::drain && (!is_leaf || !model_.is_running(node))) return false;
    if (std::exchange(has_ending_, true)) return false;
    deed.kind == Kind::drain ? model_.stop(0) : model_.end(node, deed.kind == Kind::crash, round);
    return true;
  }

  void act(int sender, Deed deed) {
    const std::size_t node = deed.node % places_.size();
    if (deed.kind == Kind::drain) return drain(24h);
    if (program_.nodes[node].kind == TreeNode::Kind::fiber && deed.kind >= Kind::crash) {
      return static_cast<void>(places_[node].orders.try_send(deed.kind));
    }
    post(sender, node, deed.kind, [](Handle<Leaf> leaf, Letter letter) -> Result<> {
      if (letter.kind >= Kind::crash) return leaf.send_when_room(letter);
      if (letter.kind != Kind::call) return leaf.send(letter);
      const Result<std::size_t> reply =
          leaf.call(letter, letter.number % 2 == 0 ? 9us : Deadline());
      EXPECT_EQ(reply.value_or(letter.number), letter.number);
      const bool was_accepted =
          reply || reply.error() == Error::no_reply || reply.error() == Error::timed_out;
      return was_accepted ? Result<>() : std::unexpected(reply.error());
    });
  }

  // With nothing running.
  void check() {
    const detail::Unwatched unwatched;
    mail.settle();
    EXPECT_TRUE(is_wild_ || events == model_.events) << events << " is not " << model_.events;
    for (std::size_t node = 0; node < places_.size(); ++node) {
      const Place& place = places_[node];
      EXPECT_TRUE(place.leaf == nullptr || place.leaf->expected == 0) << "a timer or reply is lost";
      if (is_wild_ || program_.nodes[node].kind == TreeNode::Kind::supervisor) continue;
      EXPECT_EQ(place.starts, model_.starts_of(node)) << node;
      EXPECT_EQ(place.living == 1, model_.is_running(node)) << node;
    }
  }

  const TreeProgram& program_;
  bool is_wild_;
  TreeModel model_;
  std::deque<Place> places_;
  std::map<IsolateId, std::size_t> lives_;
  bool has_ending_ = false;
};

Leaf::Leaf(Grove& owner, std::size_t own_node)
    : grove(owner), node(own_node), life(owner.mail.add_isolate()) {
  grove.begin_life(node, this);
}

Leaf::~Leaf() {
  grove.mail.destroyed(life);
  grove.end_life(node);
}

Next Leaf::on(Letter letter) {
  grove.mail.handled(letter.number, life);
  if (letter.kind == Kind::timer) expected += set_timer(*this, letter.number * 3us, Ring()) ? 1 : 0;
  if (letter.kind == Kind::relay_call) {
    grove.post(-1 - static_cast<int>(life), node + letter.number % 3, Kind::call,
               [this](Handle<Leaf> callee, Letter request) {
                 const Result<> sent = callee.call(
                     *this, request, request.number % 2 == 0 ? 9us : 50ms, request.number);
                 return expected += sent ? 1 : 0, sent;
               });
  }
  if (letter.kind < Kind::crash) return wait_message;
  grove.mail.begin_end(life);
  return letter.kind == Kind::crash ? crash("as told") : done;
}

void Leaf::on(Call<Letter> call) {
  grove.mail.handled(call->number, life);
  call.reply(call->number);
}

void Leaf::on(const Reply<Letter>& reply) {
  EXPECT_GE(--expected, 0);
  EXPECT_EQ(reply.result.value_or(reply.tag), reply.tag);
  EXPECT_TRUE(error_of(reply.result) != Error::timed_out || reply.tag % 2 == 0);
}

Next Leaf::on(Shutdown /*shutdown*/) {
  grove.mail.begin_end(life);
  grove.note_stop(node);
  return done;
}

WEFT_PROPERTY(Trees, AgreeWithTheModel, (const TreeProgram& program, bool is_wild), .runs = 2000,
              .own_runtime = true) {
  Grove(program, is_wild).perform();
}

WEFT_PROPERTY(Trees, AgreeWithTheModelAtEveryAtomic, (const TreeProgram& program, bool is_wild),
              .runs = 500, .grain = Grain::internals, .own_runtime = true) {
  Grove(program, is_wild).perform();
}

}  // namespace
}  // namespace weft::suites

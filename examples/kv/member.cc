#include "weft/examples/kv/member.h"

#include <fmt/core.h>

namespace kv {

void Member::run() {
  const auto stop = [this] {
    has_stopped_ = true;
    answer_clients();
  };
  weft::TaskGroup tasks;
  tasks.spawn({.name = "raft"}, [this] { drive(); });
  tasks.spawn({.name = "disk"}, [this] { save(); });
  tasks.spawn({.name = "peers"}, [this] {
    peers_.run([this](Message message) {
      raft_.receive(std::move(message));
      has_work_.set();
    });
  });
  try {
    tasks.join();
  } catch (...) {
    stop();
    throw;
  }
  stop();
}

// It runs after all the fibers that were ready, so one pass serves many.
void Member::drive() {
  while (!weft::is_cancelled()) {
    has_work_.reset();
    const weft::Deadline next = raft_.advance();
    for (const Message& message : raft_.take_messages()) peers_.send(message);
    answer_clients();
    if (raft_.needs_saving()) needs_saving_.set();
    std::ignore = has_work_.wait(next);
  }
}

// Group commit: whatever comes during one sync goes into the next.
void Member::save() {
  while (needs_saving_.wait()) {
    needs_saving_.reset();
    if (const std::optional<Changes> changes = raft_.begin_save(log_.wants_snapshot())) {
      const weft::Shield shield;
      log_.save(*changes);
    }

    raft_.end_save();
    has_work_.set();
  }
}

void Member::answer_clients() {
  const auto finish_first = [](auto& queue) {
    queue.front()->done.set();
    queue.pop_front();
  };
  std::string replies;
  for (; const auto applied = raft_.apply_next(replies); replies.clear()) {
    if (writes_.empty() || writes_.front()->position != *applied) continue;
    writes_.front()->replies.emplace().swap(replies);
    finish_first(writes_);
  }
  while (!writes_.empty() && !leads(writes_.front()->position.term)) finish_first(writes_);
  while (!reads_.empty()) {
    Read& first = *reads_.front();
    first.is_allowed = leads(first.read.term);
    if (first.is_allowed && !raft_.may_answer(first.read)) break;
    finish_first(reads_);
  }
}

Member::Answer<std::string> Member::write(std::string commands) {
  if (!leads(raft_.term())) return refusal();
  Write write{raft_.propose(std::move(commands))};
  writes_.push_back(&write);
  has_work_.set();
  const weft::Shield shield;
  write.done.wait().value();
  if (write.replies) return std::move(*write.replies);
  return std::unexpected(
      "UNCERTAIN this member stopped leading, and the command may yet take effect");
}

Member::Answer<void> Member::catch_up() {
  if (!leads(raft_.term())) return refusal();
  Read read{raft_.begin_read()};
  if (raft_.may_answer(read.read)) return {};  // A single node need ask nobody.
  reads_.push_back(&read);
  has_work_.set();
  const weft::Shield shield;
  read.done.wait().value();
  return read.is_allowed ? Answer<void>() : refusal();
}

std::unexpected<std::string> Member::refusal() const {
  const std::optional<MemberId> leader = raft_.is_leader() ? std::nullopt : raft_.leader();
  return std::unexpected(
      fmt::format("NOTLEADER this member is not the leader; {}",
                  leader ? fmt::format("member {} is", *leader) : "none is known"));
}

}  // namespace kv

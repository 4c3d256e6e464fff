#include "weft/props/suites/ledger.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "weft/runtime/platform/race_hints.h"

namespace weft::suites {

std::size_t ParkLedger::begin_park(bool has_deadline) {
  const detail::Unwatched unwatched;
  parks_.push_back({has_deadline});
  return parks_.size() - 1;
}

void ParkLedger::begin_wake(std::size_t park) {
  const detail::Unwatched unwatched;
  parks_[park].is_woken = true;
}

void ParkLedger::end_park(std::size_t park, const Result<>& result) {
  const detail::Unwatched unwatched;
  EXPECT_FALSE(parks_[park].has_ended) << "a park ended twice";
  parks_[park].has_ended = true;
  if (result) {
    EXPECT_TRUE(parks_[park].is_woken) << "a park was ended by another's wake";
  } else {
    EXPECT_TRUE(parks_[park].has_deadline && result.error() == Error::timed_out)
        << result.error().message();
  }
}

std::vector<std::size_t> ParkLedger::still_parked() const {
  const detail::Unwatched unwatched;
  std::vector<std::size_t> parked;
  for (std::size_t park = 0; park < parks_.size(); ++park) {
    if (parks_[park].has_ended) continue;
    EXPECT_FALSE(parks_[park].is_woken || parks_[park].has_deadline) << "a wake was lost";
    parked.push_back(park);
  }
  return parked;
}

std::size_t MailLedger::add_isolate() {
  const detail::Unwatched unwatched;
  isolates_.emplace_back();
  return isolates_.size() - 1;
}

void MailLedger::begin_end(std::size_t isolate) {
  const detail::Unwatched unwatched;
  isolates_[isolate].is_ending = true;
}

void MailLedger::destroyed(std::size_t isolate) {
  const detail::Unwatched unwatched;
  EXPECT_FALSE(isolates_[isolate].is_destroyed) << "an isolate was destroyed twice";
  isolates_[isolate].is_destroyed = true;
}

std::size_t MailLedger::begin_send(int sender, std::size_t isolate) {
  const detail::Unwatched unwatched;
  Isolate& target = isolates_[isolate];
  messages_.push_back({sender, isolate, target.is_destroyed, target.unhandled++});
  target.expected[sender].push_back(messages_.size() - 1);
  return messages_.size() - 1;
}

void MailLedger::end_send(std::size_t message, const Result<>& result) {
  const detail::Unwatched unwatched;
  const Message& sent = messages_[message];
  Isolate& target = isolates_[sent.isolate];
  EXPECT_TRUE(!sent.was_dead || (!result && result.error() == Error::stale_handle))
      << "a stale handle was honoured";
  if (result) return;

  EXPECT_FALSE(sent.is_handled) << "a refused message was handled";
  std::erase(target.expected[sent.sender], message);
  --target.unhandled;
  const auto later =
      std::ranges::count(messages_.begin() + static_cast<std::ptrdiff_t>(message) + 1,
                         messages_.end(), sent.isolate, &Message::isolate);
  if (result.error() == Error::stale_handle) {
    EXPECT_TRUE(target.is_ending) << "a live isolate was called stale";
  } else if (result.error() == Error::mailbox_full) {
    EXPECT_GE(sent.rivals_in_mailbox + later, kMailboxCapacity)
        << "a mailbox with room was called full";
  } else {
    EXPECT_EQ(result.error(), Error::pool_exhausted);
    EXPECT_GT(messages_.size(), kMessagesPerShard) << "a pool with room was called exhausted";
  }
}

void MailLedger::handled(std::size_t message, std::size_t by_isolate) {
  const detail::Unwatched unwatched;
  Message& sent = messages_[message];
  ASSERT_EQ(sent.isolate, by_isolate) << "a message reached a later isolate";
  Isolate& target = isolates_[by_isolate];
  EXPECT_FALSE(target.is_ending) << "an isolate ran after its end";
  ASSERT_FALSE(sent.is_handled) << "a message was handled twice";
  std::deque<std::size_t>& expected = target.expected[sent.sender];
  ASSERT_TRUE(!expected.empty() && expected.front() == message)
      << "a message overtook another, or was refused";
  expected.pop_front();
  sent.is_handled = true;
  --target.unhandled;
}

std::uint64_t MailLedger::settle() const {
  const detail::Unwatched unwatched;
  std::uint64_t dropped = 0;
  for (const Isolate& isolate : isolates_) {
    EXPECT_EQ(isolate.is_ending, isolate.is_destroyed)
        << "an isolate was not reclaimed, or too soon";
    EXPECT_TRUE(isolate.is_ending || isolate.unhandled == 0) << "a message was lost";
    EXPECT_LE(isolate.unhandled, 2 * kMailboxCapacity) << "a mailbox grew";
    dropped += isolate.unhandled;
  }
  return dropped;
}

}  // namespace weft::suites

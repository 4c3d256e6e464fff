"""The gdb command `weft-fibers`. Load it with `source tools/gdb/weft.py`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass

import gdb
from gdb.unwinder import Unwinder, register_unwinder  # type: ignore[attr-defined]

PARK_PHASE_MASK = 7
ANY_WORKER = 0xFFFF
PLUMBING = ("weft::detail::", "weft_stack_entry", "std::__invoke", "std::__apply", "std::apply")


def static_value(name: str) -> gdb.Value:
    symbol = gdb.lookup_static_symbol(f"weft::detail::(anonymous namespace)::{name}")
    if symbol is None:
        raise gdb.GdbError("weft-fibers needs Weft's debug information: build with --copt=-g.")
    return symbol.value()


def load(atomic: gdb.Value) -> gdb.Value:
    value_type = atomic.type.strip_typedefs().template_argument(0)
    return atomic.address.cast(value_type.pointer()).dereference()


def items(array: gdb.Value) -> Iterator[gdb.Value]:
    elements = array["_M_elems"]
    return (elements[i] for i in range(elements.type.strip_typedefs().range()[1] + 1))


def parked_fibers() -> Iterator[gdb.Value]:
    count = int(load(static_value("records_in_a_block")))
    phases = gdb.lookup_type("weft::detail::ParkState::Phase").fields()
    parked = next(each.enumval for each in phases if str(each.name).endswith("::parked"))
    slab = load(static_value("newest_slab"))
    while int(slab) != 0:
        for block in items(slab["blocks"]):
            if not str(load(block["state"])).endswith("::built"):
                continue
            for record in (block["records"][i] for i in range(count)):
                is_live = int(load(record["scheduler"])) != 0
                if is_live and int(record["park"]["word_"]) & PARK_PHASE_MASK == parked:
                    yield record
        slab = slab["older"]


def name_of(record: gdb.Value) -> str:
    frame = record["frame"]
    given = frame["given_name"]
    if int(given["_M_len"]) != 0:
        return given["_M_str"].string(errors="replace", length=int(given["_M_len"]))
    creator = "" if int(frame["creator"]) == ANY_WORKER else f"{int(frame['creator'])}."
    return f"fiber#{creator}{int(frame['serial'])}"


@dataclass
class FrameId:
    sp: gdb.Value
    pc: gdb.Value


class Splice(Unwinder):
    """Presents a fiber as the caller of the selected thread's newest frame.

    No register is written, so the program is not disturbed.
    """

    def __init__(self) -> None:
        super().__init__("weft-fiber")
        self.target: gdb.Value | None = None
        self.newest_sp = 0

    def __call__(self, pending_frame: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        if self.target is None or int(pending_frame.read_register("sp")) != self.newest_sp:
            return None
        stack_pointer = self.target["stack_pointer"]
        # gdb looks a caller up one byte back, which would be in the midst of the switch.
        instruction = self.target["instruction"] + 1
        is_x86 = "x86" in pending_frame.architecture().name()
        info = pending_frame.create_unwind_info(FrameId(stack_pointer - 16, instruction))
        info.add_saved_register("rsp" if is_x86 else "sp", stack_pointer)
        info.add_saved_register("rip" if is_x86 else "pc", instruction)
        info.add_saved_register("rbp" if is_x86 else "x29", self.target["frame_pointer"])
        return info

    def backtrace(self, record: gdb.Value) -> list[str]:
        self.newest_sp = int(gdb.newest_frame().read_register("sp"))
        self.target = record["continuation"]
        try:
            gdb.invalidate_cached_frames()
            lines = []
            frame: gdb.Frame | None = gdb.newest_frame()
            while frame is not None:
                if int(frame.read_register("sp")) != self.newest_sp:
                    lines.append(describe(frame))
                frame = frame.older()
            return lines
        finally:
            self.target = None
            gdb.invalidate_cached_frames()


def describe(frame: gdb.Frame) -> str:
    place = frame.find_sal()
    line = f" at {os.path.basename(place.symtab.filename)}:{place.line}" if place.symtab else ""
    return f"{frame.name() or hex(frame.pc())}{line}"


class WeftFibers(gdb.Command):
    """List the parked fibers with their backtraces.
    Usage: weft-fibers [-all] [TEXT]
    With TEXT, only those whose name contains it. With -all, Weft's own frames too."""

    def __init__(self) -> None:
        super().__init__("weft-fibers", gdb.COMMAND_STACK)
        self.splice = Splice()
        register_unwinder(None, self.splice, replace=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        words = argument.split()
        wanted = " ".join(word for word in words if word != "-all")
        named = ((name_of(record), record) for record in parked_fibers())
        fibers = sorted((each for each in named if wanted in each[0]), key=lambda each: each[0])
        for name, record in fibers:
            print(name)
            for line in self.splice.backtrace(record):
                if "-all" in words or not line.startswith(PLUMBING):
                    print(f"  {line}")
        print(f"Parked fibers: {len(fibers)}")


WeftFibers()

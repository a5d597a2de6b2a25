#!/usr/bin/env python3
"""Time kernmint's convolution gradients beside cuDNN's, on the same GPU in the same run.

Both sides report the median, over back-to-back warm runs on random data, of the summed device times of all the kernels
of one call. kernmint verifies what it times. cuDNN runs through PyTorch in benchmark mode, in the better of NCHW and
NHWC. The floor is the larger of operations over the tensor cores' rate and bytes over the copy rate, on an H100.
The int8 row has cuDNN's bf16 data gradient. --target, --rows, --mb and --layout take comma lists, and each combination
gets a table. A plan is a file with such options and shapes on each line; its tables share cuDNN's timings.

Example: tests/bench/cudnn.py --target nvidia,portable --rows wgrad-f32,dgrad-int8 shapes_resnet_50
"""

import argparse
import contextlib
import copy
import functools
import itertools
import json
import shlex
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from comparison import Table, add_table_options, is_timed, option_parser, run_kernmint
from cudnn_int8 import LAYOUTS, Int8Forward, Unsupported

PROBLEMS = Path(__file__).resolve().parent / "problems"
COPY_BYTES_PER_US = 3040e3
WARM_CALLS, TIMED_CALLS = 5, 21


class Call(NamedTuple):
    """What PyTorch is asked for."""

    dtype: str
    outputs: tuple  # the gradients of the data, the weights and the bias
    tf32: bool = False


class Row(NamedTuple):
    arguments: str
    peer: Call
    tera_operations_per_second: float


DATA, WEIGHTS, WEIGHTS_AND_BIAS = (True, False, False), (False, True, False), (False, True, True)
ROWS = {
    "wgrad-f32": Row("--dir=BWD_W --dt=f32", Call("float32", WEIGHTS), 320 / 3),
    "wgrad-f32-bias": Row("--dir=BWD_WB --dt=f32", Call("float32", WEIGHTS_AND_BIAS), 320 / 3),
    "wgrad-tf32": Row("--dir=BWD_W --dt=f32 --attr-fpmath=tf32", Call("float32", WEIGHTS, tf32=True), 320),
    "wgrad-bf16": Row("--dir=BWD_W --dt=bf16", Call("bfloat16", WEIGHTS), 640),
    "dgrad-f32": Row("--dir=BWD_D --dt=f32", Call("float32", DATA), 320 / 3),
    "dgrad-bf16": Row("--dir=BWD_D --dt=bf16", Call("bfloat16", DATA), 640),
    "dgrad-int8": Row("--dir=BWD_D --dt=u8:s8:u8", Call("bfloat16", DATA), 1283),  # PyTorch has no int8 gradient
}
TAGS = {"any": "any", "nchw": "abx", "nhwc": "axb"}


class Axis(NamedTuple):
    input: int
    output: int
    kernel: int
    stride: int
    pad: int
    dilation: int  # one-based, as PyTorch has it


def symmetric_axis(axis):
    """PyTorch pads both ends alike. If that gives another output size, resize the input: the products are the same."""
    output, stride, dilation = axis["output"], axis["stride"], axis["dilation"] + 1
    size, pad, span = axis["input"], axis["pad"], (axis["kernel"] - 1) * dilation + 1
    if pad < 0 or (size + 2 * pad - span) // stride + 1 != output:
        reach = (output - 1) * stride + span
        pad = min(max(pad, 0), (reach - 1) // 2)
        size = reach - 2 * pad
    return Axis(size, output, axis["kernel"], stride, pad, dilation)


class Peer:
    def __init__(self):
        import torch  # slow, and not needed under --no-peer

        self.torch = torch
        torch.backends.cudnn.benchmark = True
        self.flag = torch.zeros(1, dtype=torch.int32, device="cuda")

    def describe(self):
        torch = self.torch
        return f"PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}, {torch.cuda.get_device_name()}"

    def device_events(self, call):
        """The name and time of all that the device runs for the calls, with a marker kernel around each call."""
        torch = self.torch
        for _ in range(WARM_CALLS):
            call()
        torch.cuda.synchronize()
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            self.flag.bitwise_not_()
            for _ in range(TIMED_CALLS):
                call()
                self.flag.bitwise_not_()
            torch.cuda.synchronize()
        events = [event for event in profile.events() if event.device_type == torch.autograd.DeviceType.CUDA]
        events.sort(key=lambda event: event.time_range.start)
        return [(event.name, event.time_range.elapsed_us()) for event in events]

    def time(self, call):
        for _ in range(3):  # the profiler sometimes loses events
            events = self.device_events(call)
            markers = [i for i, (name, _) in enumerate(events) if name == events[-1][0]]
            if len(markers) == TIMED_CALLS + 1:
                calls = (events[start + 1 : end] for start, end in zip(markers, markers[1:]))
                return statistics.median(sum(time for _, time in kernels) for kernels in calls)
        raise RuntimeError(f"the profiler saw {len(markers)} markers, not {TIMED_CALLS + 1}")

    def time_least_kernel(self):
        one = self.torch.zeros(1, device="cuda")
        return self.time(lambda: one.add_(one))

    def time_layout(self, call, conv, channels_last):
        torch = self.torch
        axes = [Axis(1, 1, 1, 1, 0, 1)] * (len(conv["axes"]) == 1) + [symmetric_axis(axis) for axis in conv["axes"]]
        inputs, outputs, kernel, stride, pad, dilation = (list(sizes) for sizes in zip(*axes))
        last = torch.channels_last if len(axes) == 2 else torch.channels_last_3d
        groups = conv["groups"]

        def random(*sizes):
            layout = last if channels_last else torch.contiguous_format
            empty = torch.empty(sizes, dtype=getattr(torch, call.dtype), device="cuda", memory_format=layout)
            return empty.uniform_(-1, 1)

        src = random(conv["mb"], groups * conv["ic"], *inputs)
        diff_dst = random(conv["mb"], groups * conv["oc"], *outputs)
        weights = random(groups * conv["oc"], conv["ic"], *kernel)
        torch.backends.cudnn.allow_tf32 = call.tf32
        return self.time(
            lambda: torch.ops.aten.convolution_backward(
                diff_dst, src, weights, [groups * conv["oc"]], stride, pad, dilation, False, [0] * len(axes), groups,
                list(call.outputs),
            )
        )

    @functools.lru_cache(maxsize=None)
    def best(self, call, conv_json):
        """The better layout's time and name. Rows that make the same call share it."""
        conv = json.loads(conv_json)
        best = min((self.time_layout(call, conv, False), "nchw"), (self.time_layout(call, conv, True), "nhwc"))
        self.torch.cuda.empty_cache()  # kernmint needs the memory next
        return best

    @functools.lru_cache(maxsize=None)
    def best_int8_forward(self, conv_json):
        times, forward = [], Int8Forward(self.torch)
        for layout in LAYOUTS:
            with contextlib.suppress(Unsupported):
                times.append((self.time(forward.prepare(json.loads(conv_json), layout)), layout))
        return dict(zip(("time_us", "note"), min(times, default=())))


def bench(options, target, problems):
    arguments = ["--target", target, "-j", str(options.jobs), *options.option, *problems]
    return run_kernmint(options, "bench", arguments)


def find_shapes(options, name):
    files = [folder / name for folder in (Path(), options.shapes_from, PROBLEMS) if (folder / name).is_file()]
    return f"--batch={files[0]}" if files else name


def measure(options, row, target, mb, layout, peer):
    tag = TAGS[layout]
    arguments = ["--conv", *row.arguments.split(), f"--mb={mb}", f"--stag={tag}", f"--dtag={tag}"]
    arguments += [find_shapes(options, shapes) for shapes in options.shapes]
    for layer in bench(options, target, arguments):
        if is_timed(layer):
            floor = max(layer["operations"] / row.tera_operations_per_second / 1e6, layer["bytes"] / COPY_BYTES_PER_US)
            layer["peers"] = {"floor": {"time_us": floor}}
            if peer:
                conv = json.dumps(layer["resolved"]["conv"])
                layer["peers"]["cuDNN"] = dict(zip(("time_us", "note"), peer.best(row.peer, conv)))
                if options.int8_forward and row is ROWS["dgrad-int8"]:
                    layer["peers"]["int8 fwd"] = peer.best_int8_forward(conv)
        yield layer


def make_parser():
    parser = option_parser(__doc__, "nvidia")
    add_table_options(parser)
    parser.add_argument("shapes", nargs="*", help="benchdnn files of convolution shapes, or descriptors")
    parser.add_argument("--shapes-from", type=Path, default=Path(), help="a folder to look in, besides problems/")
    parser.add_argument("--plan", type=argparse.FileType(), help="in place of shapes")
    parser.add_argument("--rows", default="wgrad-f32,dgrad-int8", help=f"`all`, or some of: {','.join(ROWS)}")
    parser.add_argument("--mb", default="128", help="the batch size; 0 keeps each shape's own (default: 128)")
    parser.add_argument("--layout", default="any", help=f"of kernmint's src and dst: {', '.join(TAGS)}")
    parser.add_argument("--int8-forward", action="store_true", help="add cuDNN's, where it is the same arithmetic")
    parser.add_argument("--no-peer", action="store_true", help="leave cuDNN out")
    parser.add_argument("-j", "--jobs", type=int, default=4, help="kernels to build and check at once (default: 4)")
    return parser


def parse_runs():
    """The options of each line of the plan, on top of the command's own; or those alone."""
    parser = make_parser()
    command = parser.parse_args()
    if bool(command.plan) == bool(command.shapes):
        parser.error("give either shapes or --plan")
    lines = filter(None, (shlex.split(line, comments=True) for line in command.plan or []))
    runs = [parser.parse_args(line, copy.copy(command)) for line in lines] if command.plan else [command]
    if not runs or not all(options.shapes for options in runs):
        parser.error("a plan needs lines, each with shapes")
    for options in runs:
        options.rows = list(ROWS) if options.rows == "all" else options.rows.split(",")
        for name in ("target", "mb", "layout"):
            setattr(options, name, getattr(options, name).split(","))
        for kind, given, known in (("row", options.rows, ROWS), ("layout", options.layout, TAGS)):
            for name in given:
                if name not in known:
                    parser.error(f"unknown {kind} '{name}'; the {kind}s are {', '.join(known)}")
    return runs


def print_tables(options, peer):
    """True if every kernel passed."""
    all_passed, shapes = True, " ".join(options.shapes)
    for name, target, mb, layout in itertools.product(options.rows, options.target, options.mb, options.layout):
        print(f"\n{name}, target {target}, batch {mb}, layout {layout}: {shapes}")
        peers = ["cuDNN", *["int8 fwd"] * (options.int8_forward and name == "dgrad-int8")] if peer else []
        table = Table([*peers, "floor"], options.json)
        for layer in measure(options, ROWS[name], target, mb, layout, peer):
            table.add({"row": name, "layout": layout, "shapes": shapes, "mb": mb, **layer})
        all_passed &= table.finish()
    return all_passed


def main():
    runs = parse_runs()
    options = runs[0]
    least = bench(options, options.target[0], ["--binary", "1:1"])[0]
    if least["status"] != "pass":
        sys.exit(f"kernmint cannot run target {options.target[0]}: {least['reason']}")
    print(f"kernmint on {least['device']}: adding two numbers reads {least['time_us']:.2f} us", flush=True)
    peer = None if options.no_peer else Peer()
    if peer:
        print(f"{peer.describe()}: adding two numbers reads {peer.time_least_kernel():.2f} us", flush=True)
    verdicts = [print_tables(options, peer) for options in runs]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

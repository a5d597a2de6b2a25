#!/usr/bin/env python3
"""Compare default parameters with those that `kernmint tune` finds, on random convolution layers.

Each row gets layers of its own. The same seed draws the same layers on any machine. A search that the budget cuts short
is marked, since it may understate the gap.

Example: tests/bench/defaults.py --seed 1 --count 8 --budget 240
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

from comparison import descriptor_of, is_timed, option_parser, run_kernmint
from cudnn import ROWS

BATCHES = [16, 32, 64, 128]
CHANNELS = [32, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384, 512, 640, 768, 1024]
SIDES = [8, 10, 13, 17, 19, 20, 26, 35, 38, 40, 52, 64, 76]
KERNELS, STRIDES = [1, 1, 1, 3, 3, 3, 5], [1, 1, 1, 2]
LEAST_OPERATIONS, MOST_OPERATIONS = 2e9, 4e10  # ResNet-50's layers at batch 128 span about this
MARGIN = 1.15


def draw_layer(draws):
    while True:
        mb, ic, oc, side, kernel, stride = map(draws.choice, (BATCHES, CHANNELS, CHANNELS, SIDES, KERNELS, STRIDES))
        output = (side - 1) // stride + 1
        if LEAST_OPERATIONS <= 2 * mb * ic * oc * (output * kernel) ** 2 <= MOST_OPERATIONS:
            return f"mb{mb}ic{ic}oc{oc}ih{side}oh{output}kh{kernel}sh{stride}ph{kernel // 2}"


def changes(result):
    defaults = result["default_params"]
    return " ".join(f"{key}={value}" for key, value in result["params"].items() if defaults.get(key) != value)


def print_row(name, results):
    ratios = [result["default_us"] / result["time_us"] for result in results]
    print(f"\n{name}\n   default      tuned  ratio  tried")
    for result, ratio in zip(results, ratios):
        print(
            f"{result['default_us']:10.1f} {result['time_us']:10.1f} {ratio:6.2f} {result['tried']:6}"
            f"{' ' if result['finished'] else '+'} {descriptor_of(result)}  {result['variant']} {changes(result)}"
        )
    over = sum(ratio > MARGIN for ratio in ratios)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}; {over} of {len(ratios)} over {MARGIN}")


def main():
    parser = option_parser(__doc__, "nvidia-hopper")
    parser.add_argument("--rows", default="wgrad-f32,wgrad-tf32,wgrad-bf16,dgrad-bf16,dgrad-int8", help="as cudnn.py's")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=8, help="layers in each row (default: 8)")
    parser.add_argument("--budget", default="300", help="seconds for all the searches (default: 300)")
    options = parser.parse_args()
    rows, problems = options.rows.split(","), []
    for name in rows:
        if name not in ROWS:
            parser.error(f"unknown row '{name}'; the rows are {', '.join(ROWS)}")
        draws = random.Random(f"{options.seed} {name}")
        problems += ["--reset", *ROWS[name].arguments.split()]
        problems += [f'{draw_layer(draws)}n"{name}:{i}"' for i in range(options.count)]
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["--target", options.target, "--budget", options.budget, "--tuning", str(Path(folder, "tuning"))]
        results = run_kernmint(options, "tune", [*arguments, *options.option, "--conv", *problems])

    for result in results:
        if not is_timed(result):
            print(f"{result['status']}: {result['problem']}: {result['reason']}")
    for name in rows:
        timed = [result for result in results if is_timed(result) and f"{name}:" in result["problem"]]
        if timed:
            print_row(name, timed)
    return 0 if all(map(is_timed, results)) else 1


if __name__ == "__main__":
    sys.exit(main())

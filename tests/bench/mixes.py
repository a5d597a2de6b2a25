#!/usr/bin/env python3
"""Time `binary` and `reorder` on random mixes of types, layouts, broadcasts and odd sizes, beside a plain copy.

kernmint verifies what it times. A rate counts each buffer's bytes once, padding included, as a copy would move
them. The last figure on a line counts the elements alone. The same seed draws the same problems on any machine.

Example: tests/bench/mixes.py --seed 5 --count 200
"""

import math
import random
import statistics
import sys
import tempfile
from pathlib import Path

from comparison import is_timed, option_parser, run_kernmint

SIZES = {"f32": 4, "bf16": 2, "f16": 2, "s8": 1, "u8": 1}
TYPES = ["f32", "f32", "bf16", "bf16", "f16", "s8", "u8", "u8"]
PLAIN = ["abx", "axb"] * 3
BLOCKED = ["aBx4b", "aBx8b", "aBx16b", "aBx16b", "aBx32b", "ABx16a16b"]
CHANNELS = [3, 24, 37, 64, 67, 96, 125, 256, 512, 1000]
SIDES = [7, 13, 14, 27, 28, 35, 55, 56, 75, 112, 147, 224]
KEPT_DIMS = ["nchw"] * 3 + ["c", "c", "nc", "nhw", "hw", "chw", "w", "nch", "n"]  # of src1
LARGEST_IMAGE = 3e6
COPY = "128x256x56x56"


class Draws(random.Random):
    def __init__(self, seed, total_bytes):
        super().__init__(seed)
        self.total_bytes = total_bytes

    def type_like(self, other):
        return other if self.random() < 0.6 else self.choice(TYPES)

    def layouts(self, dims):
        return PLAIN + BLOCKED * (dims[1] > 16)

    def dims(self, *large_types):
        channels = self.choice(CHANNELS)
        side = self.choice([side for side in SIDES if channels * side * side <= LARGEST_IMAGE])
        image_bytes = channels * side * side * sum(SIZES[name] for name in large_types)
        return [math.ceil(self.total_bytes / image_bytes), channels, side, side]

    def reorder(self):
        src = self.choice(TYPES)
        dst = self.type_like(src)
        dims = self.dims(src, dst)
        src_tag = self.choice(self.layouts(dims))
        dst_tag = self.choice([tag for tag in self.layouts(dims) if tag != src_tag])
        if self.random() < 0.15:
            rows = self.randint(300, 20000)
            dims, src_tag, dst_tag = [rows, math.ceil(math.prod(dims) / rows)], "ab", "ba"
        return f"--reset --sdt={src} --ddt={dst} --stag={src_tag} --dtag={dst_tag} {spelt(dims)}"

    def binary(self):
        src0, kept = self.choice(TYPES), self.choice(KEPT_DIMS)
        src1, dst, is_whole = self.type_like(src0), self.type_like(src0), kept == "nchw"
        dims = self.dims(src0, dst, *[src1] * is_whole)
        tag = self.choice(self.layouts(dims))
        other_tag = self.choice([tag, self.choice(self.layouts(dims))]) if is_whole else "abx"
        other_dims = [size if label in kept else 1 for size, label in zip(dims, "nchw")]
        return (
            f"--reset --alg={self.choice(['add', 'mul', 'max'])} --sdt={src0}:{src1} --ddt={dst} "
            f"--stag={tag}:{other_tag} --dtag={tag} {spelt(dims)}:{spelt(other_dims)}"
        )


def spelt(dims):
    return "x".join(map(str, dims))


def bench(options, problems):
    return run_kernmint(options, "bench", ["--target", options.target, "-j", options.jobs, *options.option, *problems])


def rate(result):
    return result["buffer_bytes"] / result["time_us"] / 1e3


def main():
    parser = option_parser(__doc__, "nvidia")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100, help="problems, half of each op (default: 100)")
    parser.add_argument("--megabytes", type=float, default=260, help="in each problem, at least (default: 260)")
    parser.add_argument("-j", "--jobs", default="4", help="kernels to build and check at once (default: 4)")
    options = parser.parse_args()
    draws, problems = Draws(options.seed, options.megabytes * 1e6), []
    with tempfile.TemporaryDirectory() as folder:
        for op in ("binary", "reorder"):
            batch = Path(folder, op)
            batch.write_text("".join(getattr(draws, op)() + "\n" for _ in range(math.ceil(options.count / 2))))
            problems += [f"--{op}", f"--batch={batch}"]
        copy, results = bench(options, ["--reorder", COPY])[0], bench(options, problems)

    failed = [result for result in [copy, *results] if not is_timed(result)]
    for result in failed:
        print(f"{result['status']}: {result['problem']}: {result['reason']}")
    if failed:
        return 1
    for result in sorted(results, key=rate, reverse=True):
        print(f"{rate(result):7.0f} GB/s {rate(result) / rate(copy):5.0%} {result['gbps']:7.0f}  {result['problem']}")
    rates = [rate(result) for result in results]
    print(f"{copy['device']}: a copy moves {rate(copy):.0f} GB/s")
    print(f"{len(rates)} problems: median {statistics.median(rates):.0f}, least {min(rates):.0f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Write this folder's tables, and expected.txt: ten steps of the paper's Algorithm 2 on run.yaml, computed by JAX.

It shares no code with pigan. Derivatives come from nested automatic differentiation, and the random numbers from its
own Philox. Needs numpy, jax and optax.
"""

from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

jax.config.update("jax_enable_x64", True)

Net = list[tuple[Any, Any]]
HERE = Path(__file__).parent
SEED, STEPS, CRITIC_STEPS, BATCH, NOISE, WIDTH, DEPTH, RATE = 3, 10, 5, 7, 3, 6, 2, 1e-2
WEIGHTS, CRITIC_WEIGHTS, NOISES, ROWS, PAIRING, BLEND = range(6)
SENSORS: list[dict[str, list[float]]] = [{"k": [-1, 0, 1], "f": [-1, -0.5, 0, 0.5, 1], "u": [-1, 1]}, {"u": [0.25]}]
SNAPSHOTS, GROUP_WEIGHTS, CRITIC_WIDTHS = [10, 5], [1.0, 0.5], [5, 4]


def philox(purpose: int, index: int, block: int, step: int = 0, iteration: int = 0, group: int = 0) -> list[int]:
    c, key, mask = [index, purpose, block, step], [SEED, group << 16 | iteration], 2**32 - 1
    for _ in range(10):
        a, b = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
        c = [b >> 32 ^ c[1] ^ key[0], b & mask, a >> 32 ^ c[3] ^ key[1], a & mask]
        key = [(key[0] + 0x9E3779B9) & mask, (key[1] + 0xBB67AE85) & mask]
    return c


def uniforms(purpose: int, count: int, block: int = 0, **stream: int) -> np.ndarray:
    return np.array([(philox(purpose, i, block, **stream)[0] + 0.5) / 2**32 for i in range(count)])


def noise(**stream: int) -> np.ndarray:
    words = np.array([philox(NOISES, i, 0, **stream) for i in range(BATCH)]) // 2
    radius, angle = np.sqrt(-2 * np.log((words[:, ::2] + 0.5) / 2**31)), np.pi * (words[:, 1::2] / 2**30 - 1)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], -1).reshape(BATCH, 4)[:, :NOISE]


def permutation(block: int, **stream: int) -> list[int]:
    order = list(range(BATCH))
    for i in range(BATCH):
        j = philox(PAIRING, i // 4, block, **stream)[i % 4] * (i + 1) >> 32
        order[i], order[j] = order[j], order[i]
    return order


def xavier(purpose: int, group: int, inputs: int, width: int) -> Net:
    sizes = [inputs] + [width] * DEPTH + [1]
    return [
        ((2 * uniforms(purpose, a * b, layer, group=group) - 1).reshape(a, b) * np.sqrt(6 / (a + b)), np.zeros(b))
        for layer, (a, b) in enumerate(zip(sizes[:-1], sizes[1:], strict=True))
    ]


def network(net: Net, v: Any) -> Any:
    for w, b in net[:-1]:
        v = jnp.tanh(v @ w + b)
    return (v @ net[-1][0] + net[-1][1])[0]


def snapshot(group: int, generators: list[Net], z: Any) -> Any:
    def field(net: Net, x: Any) -> Any:
        return network(net, jnp.append(x, z))

    k, u = (partial(field, net) for net in generators)
    slope = jax.grad(lambda x: k(x) * jax.grad(u)(x))
    fields: dict[str, Any] = {"k": k, "u": u, "f": lambda x: -0.1 * slope(x)}
    return jnp.concatenate([jax.vmap(fields[name])(jnp.array(x, float)) for name, x in SENSORS[group].items()])


def critic_loss(critic: Net, fake: Any, real: Any, blend: Any) -> Any:
    score = partial(network, critic)
    slope = jax.vmap(jax.grad(score))(blend * real + (1 - blend) * fake)
    return (jax.vmap(score)(fake) - jax.vmap(score)(real) + 0.1 * (jnp.linalg.norm(slope, axis=1) - 1) ** 2).mean()


def generator_loss(generators: list[Net], critics: list[Net], z: Any) -> Any:
    def score(group: int, one: Any) -> Any:
        return network(critics[group], snapshot(group, generators, one))

    return -sum(weight * jax.vmap(partial(score, g))(z).mean() for g, weight in enumerate(GROUP_WEIGHTS))


def write_tables(group: int, rng: np.random.Generator) -> np.ndarray:
    columns = [(f"{name}{i}", name, x) for name, places in SENSORS[group].items() for i, x in enumerate(places)]
    data = rng.uniform(0.5, 1.5, (SNAPSHOTS[group], len(columns))).round(4)
    data[:, [name == "u" and abs(x) == 1 for _, name, x in columns]] = 0
    (HERE / f"sensors{group}.csv").write_text("name,field,x\n" + "".join("{},{},{}\n".format(*c) for c in columns))
    np.savetxt(HERE / f"data{group}.csv", data, "%g", ",", header=",".join(c[0] for c in columns), comments="")
    return data


def real_batch(data: np.ndarray, **stream: int) -> np.ndarray:
    real = data[((np.arange(BATCH) + uniforms(ROWS, BATCH, **stream)) * len(data) / BATCH).astype(int)]
    if stream["group"] == 0:
        real[:, :3], real[:, 3:8] = real[permutation(0, **stream), :3], real[permutation(1, **stream), 3:8]
    return real


def main() -> None:
    rng, adam = np.random.default_rng(0), optax.adam(RATE, 0.0, 0.9)
    data = [write_tables(g, rng) for g in range(2)]
    generators = [xavier(WEIGHTS, symbol, 1 + NOISE, WIDTH) for symbol in (1, 3)]
    critics = [xavier(CRITIC_WEIGHTS, g, data[g].shape[1], CRITIC_WIDTHS[g]) for g in range(2)]
    states, generator_state = [adam.init(critic) for critic in critics], adam.init(generators)
    lines: list[Any] = []
    fakes = [jax.jit(jax.vmap(partial(snapshot, g), (None, 0))) for g in range(2)]
    criticise, judge = jax.jit(jax.value_and_grad(critic_loss)), jax.jit(jax.value_and_grad(generator_loss))
    for step in range(STEPS):
        losses = [0.0, 0.0]
        for iteration in range(CRITIC_STEPS):
            for g in range(2):
                stream = {"step": step, "iteration": iteration, "group": g}
                fake, blend = fakes[g](generators, noise(**stream)), uniforms(BLEND, BATCH, **stream)[:, None]
                losses[g], gradient = criticise(critics[g], fake, real_batch(data[g], **stream), blend)
                gradient[-1] = (gradient[-1][0], np.zeros(1))  # zero but for rounding
                change, states[g] = adam.update(gradient, states[g])
                critics[g] = optax.apply_updates(critics[g], change)
        loss, gradient = judge(generators, critics, noise(step=step, iteration=CRITIC_STEPS))
        change, generator_state = adam.update(gradient, generator_state)
        generators = optax.apply_updates(generators, change)
        lines.append([loss, sum(losses)])
    lines += [np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(nets)]) for nets in (generators, *critics)]
    (HERE / "expected.txt").write_text("".join(" ".join(f"{v:.9g}" for v in line) + "\n" for line in lines))


if __name__ == "__main__":
    main()

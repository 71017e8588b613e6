#!/usr/bin/env python3
"""Time one training step of the paper (5 critic updates + 1 generator update) in the peers.

    torch       nested autograd, as the public PI-GAN codes are written
    jax         one jitted step with Taylor-mode derivatives
    jax-tuned   the same, in cache-sized tiles and data-parallel over the cores: the fastest peer found

Prints the median seconds. bench/run.py calls this, with the allocator settings that suit the peers. Needs NumPy and
either JAX with Optax, or PyTorch.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

Tensor = Any  # of JAX or PyTorch, which are imported only when they are timed
Network = list[tuple[Tensor, Tensor]]  # weights and biases
Step = Callable[[], None]

CASES = {"forward": (13, 2, 21), "dim30": (13, 2, 41), "dim60": (13, 2, 81)}  # k, u, f sensors
NOISE, DEPTH, CRITIC_STEPS, PENALTY, RATE = 20, 4, 5, 0.1, 1e-4
WARM_UP = 2


def xavier(rng: np.random.Generator, inputs: int, width: int) -> Network:
    sizes = [inputs] + [width] * DEPTH + [1]
    return [
        ((rng.uniform(-1, 1, (a, b)) * np.sqrt(6 / (a + b))).astype("f"), np.zeros(b, "f"))
        for a, b in zip(sizes[:-1], sizes[1:], strict=True)
    ]


def jax_step(
    xk: np.ndarray, xu: np.ndarray, xf: np.ndarray, data: np.ndarray, nets: list[Network], cores: int, tile: int
) -> Step:
    os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={cores}"
    import jax
    import jax.numpy as jnp
    import optax

    batch, adam = len(data) // cores, optax.adam(RATE, 0.0, 0.9)

    def jet(net: Network, x: Tensor, z: Tensor, order: int) -> list[Tensor]:
        """A network's value and x-derivatives in one forward pass."""
        w, b = net[0]
        a = [((z @ w[1:] + b)[:, None, :] + x[None, :, None] * w[0]).reshape(-1, len(b)), w[0], 0.0]
        for w, b in net[1:]:
            t = jnp.tanh(a[0])
            h = [t]
            if order > 0:
                h.append((1 - t * t) * a[1])
            if order > 1:
                h.append((1 - t * t) * (a[2] - 2 * t * a[1] * a[1]))
            a = [c @ w for c in h]
            a[0] += b
        return [c.reshape(len(z), -1) for c in a]

    def fake(g: list[Network], z: Tensor) -> Tensor:
        (k, kx), (_, ux, uxx) = jet(g[0], xf, z, 1), jet(g[1], xf, z, 2)
        return jnp.concatenate([jet(g[0], xk, z, 0)[0], jet(g[1], xu, z, 0)[0], -0.1 * (kx * ux + k * uxx)], 1)

    def critic(d: Network, v: Tensor) -> Tensor:
        for w, b in d[:-1]:
            v = jnp.tanh(v @ w + b)
        return (v @ d[-1][0] + d[-1][1])[:, 0]

    def critic_loss(d: Network, real: Tensor, gen: Tensor, e: Tensor) -> Tensor:
        slope = jax.grad(lambda v: critic(d, v).sum())(e * real + (1 - e) * gen)
        return (critic(d, gen) - critic(d, real) + PENALTY * (jnp.linalg.norm(slope, axis=1) - 1) ** 2).mean()

    def update(weights: Any, grad: Any, state: Any) -> tuple[Any, Any]:
        change, state = adam.update(jax.lax.pmean(grad, "core"), state)
        return optax.apply_updates(weights, change), state

    @partial(jax.pmap, axis_name="core")
    def step(g: list[Network], d: Network, g_state: Any, d_state: Any, key: Tensor, real: Tensor) -> tuple[Any, ...]:
        def noise(key: Tensor) -> Tensor:
            return jax.random.normal(key, (batch // tile, tile, NOISE))

        def add_tile(total: Any, z: Tensor) -> tuple[Any, None]:
            grad = jax.grad(lambda g: -critic(d, fake(g, z)).sum() / batch)(g)
            return jax.tree.map(jnp.add, total, grad), None

        for _ in range(CRITIC_STEPS):
            key, a, b = jax.random.split(key, 3)
            gen = jax.lax.map(partial(fake, g), noise(a)).reshape(batch, -1)
            d, d_state = update(d, jax.grad(critic_loss)(d, real, gen, jax.random.uniform(b, (batch, 1))), d_state)
        key, a = jax.random.split(key)
        g, g_state = update(g, jax.lax.scan(add_tile, jax.tree.map(jnp.zeros_like, g), noise(a))[0], g_state)
        return g, d, g_state, d_state, key, real

    shared = jax.tree.map(lambda v: np.stack([v] * cores), (nets[:2], nets[2], adam.init(nets[:2]), adam.init(nets[2])))
    state = [*shared, np.asarray(jax.random.split(jax.random.PRNGKey(0), cores)), data.reshape(cores, batch, -1)]

    def run() -> None:
        state[:] = jax.block_until_ready(step(*state))

    return run


def torch_step(xk: np.ndarray, xu: np.ndarray, xf: np.ndarray, data: np.ndarray, nets: list[Network]) -> Step:
    import torch

    batch, real = len(data), torch.tensor(data)
    k_net, u_net, d_net = ([[torch.tensor(p, requires_grad=True) for p in layer] for layer in net] for net in nets)

    def mlp(net: Any, v: Tensor) -> Tensor:
        for w, b in net[:-1]:
            v = torch.tanh(torch.addmm(b, v, w))
        return torch.addmm(net[-1][1], v, net[-1][0])

    def at(net: Any, x: Tensor, z: Tensor) -> Tensor:
        return mlp(net, torch.cat([x, z.repeat_interleave(len(x) // batch, 0)], 1))

    def repeated(x: np.ndarray) -> Tensor:
        return torch.tensor(x).repeat(batch)[:, None]

    def dx(y: Tensor, x: Tensor, keep: bool = True) -> Tensor:
        return torch.autograd.grad(y.sum(), x, create_graph=keep)[0]

    def fake(keep: bool) -> Tensor:
        z, x = torch.randn(batch, NOISE), repeated(xf).requires_grad_()
        f = -0.1 * dx(at(k_net, x, z) * dx(at(u_net, x, z), x), x, keep)
        with torch.set_grad_enabled(keep):
            return torch.cat(
                [v.view(batch, -1) for v in (at(k_net, repeated(xk), z), at(u_net, repeated(xu), z), f)], 1
            )

    g_params = sum(k_net + u_net, [])
    g_opt, d_opt = (torch.optim.Adam(p, RATE, (0.0, 0.9)) for p in (g_params, sum(d_net, [])))

    def run() -> None:
        for _ in range(CRITIC_STEPS):
            gen, e = fake(False), torch.rand(batch, 1)
            mix = (e * real + (1 - e) * gen).requires_grad_()
            penalty = ((dx(mlp(d_net, mix), mix).norm(dim=1) - 1) ** 2).mean()
            d_opt.zero_grad()
            (mlp(d_net, gen).mean() - mlp(d_net, real).mean() + PENALTY * penalty).backward()
            d_opt.step()
        g_opt.zero_grad()
        (-mlp(d_net, fake(True)).mean()).backward(inputs=g_params)
        g_opt.step()

    return run


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("peer", choices=["torch", "jax", "jax-tuned"])
    cli.add_argument("case", choices=CASES)
    for name, default in {"steps": 7, "batch": 1000, "width": 128, "tile": 25, "cores": 2}.items():
        cli.add_argument("--" + name, type=int, default=default)
    args, rng = cli.parse_args(), np.random.default_rng(0)
    if args.peer == "jax-tuned" and args.batch % (args.cores * args.tile):
        cli.error("jax-tuned needs a batch that is a multiple of the cores times the tile")
    # The peers take every core that they see, and pigan has one for each rank.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.cores])

    counts = CASES[args.case]
    nets = [xavier(rng, inputs, args.width) for inputs in (NOISE + 1, NOISE + 1, sum(counts))]
    xk, xu, xf = (np.linspace(-1, 1, count, dtype="f") for count in counts)
    data = rng.normal(size=(args.batch, sum(counts))).astype("f")
    if args.peer == "torch":
        run = torch_step(xk, xu, xf, data, nets)
    elif args.peer == "jax":
        run = jax_step(xk, xu, xf, data, nets, 1, args.batch)
    else:
        run = jax_step(xk, xu, xf, data, nets, args.cores, args.tile)
    times = []
    for _ in range(WARM_UP + args.steps):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    print(np.median(times[WARM_UP:]))


if __name__ == "__main__":
    main()

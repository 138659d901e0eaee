"""A small DeepSVG: transformers over each path's commands, and then over a graphic's paths."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import TensorDataset

from haidlib.study.hardware import autocast, device
from haidlib.vector.paths import BOX
from haidlib.vector.tensors import COMMANDS, EOS, PAD, SOS, USED

from .icons import Stack

_CLASSES = BOX + 1
_LENGTHS = 4, 8, 16, 32  # paths go through the transformers with others of about their length


class Design(NamedTuple):
    """A model and its training."""

    width: int = 128
    depth: int = 1  # of each of the four transformers
    classifies: bool = False  # each coordinate is classified among whole pixels, and not regressed
    dropout: float = 0
    sampling: bool = False  # the latent vector is drawn around the encoder's, as in a variational autoencoder
    zoom: tuple[float, float] = 1, 1  # the range by which a training graphic is scaled
    shift: float = 0  # and the most pixels by which it is moved
    epochs: int = 20
    batch_size: int = 60
    learning_rate: float = 0.002


class _Transformer(nn.Module):
    def __init__(self, length: int, design: Design) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.3 * torch.randn(length, design.width))
        layer = partial(nn.TransformerEncoderLayer, batch_first=True, norm_first=True)
        self.layers = nn.ModuleList(
            layer(design.width, 4, 2 * design.width, design.dropout) for _ in range(design.depth)
        )

    def forward(self, tokens: Tensor, present: Tensor | None = None) -> Tensor:
        """Each token sees those that are `present`, or else those up to itself."""
        count = tokens.shape[1]
        later = tokens.new_ones(count, count, dtype=torch.bool).triu(1)
        tokens = tokens + self.positions[:count]
        with autocast() if self.training else nullcontext():  # torch would give all bfloat16 when testing
            for layer in self.layers:
                tokens = layer(tokens, later) if present is None else layer(tokens, src_key_padding_mask=~present)
        return tokens


class Autoencoder(nn.Module):
    """Encodes the tensors of each graphic into a latent vector, and decodes that in one pass."""

    used: Tensor

    def __init__(self, paths: int, commands: int, design: Design) -> None:
        super().__init__()
        self.design, self.paths, self.length, width = design, paths, commands + 1, design.width
        self.register_buffer("used", torch.from_numpy(USED), persistent=False)
        self.command_in, self.fill_in = nn.Embedding(len(COMMANDS), width), nn.Embedding(3, width)
        self.arguments_in, self.spread = nn.Linear(6, width), nn.Linear(width, width * self.length)
        self.over_commands, self.to_commands = (_Transformer(self.length, design) for _ in range(2))
        self.over_paths, self.to_paths = (_Transformer(paths, design) for _ in range(2))
        self.gather = nn.Parameter(torch.randn(self.length, width, width) / width**0.5 / 2)
        self.latent_out, self.latent_in = nn.Linear(paths * width, 4 * width), nn.Linear(2 * width, paths * width)
        self.path_out, self.command_out = nn.Linear(width, 2 + 3), nn.Linear(width, len(COMMANDS))
        self.arguments_out = nn.Linear(width, 6 * _CLASSES if design.classifies else 6)
        for embedding in self.command_in, self.fill_in:
            nn.init.normal_(embedding.weight, std=0.3)

    def encode(self, commands: Tensor, arguments: Tensor, visibility: Tensor, fill: Tensor) -> tuple[Tensor, Tensor]:
        """Return each graphic's latent vector, and the Kullback-Leibler divergence if they are sampled."""
        commands, arguments = commands[visibility][:, 1:], arguments[visibility][:, 1:]
        paths = self.fill_in(fill[visibility])
        for rows, length in _by_length(commands):
            own, coordinates = commands[rows, :length], arguments[rows, :length] / (BOX / 4) - 2
            tokens = self.command_in(own) + self.arguments_in(coordinates * self.used[own])
            tokens = self.over_commands(tokens, own != EOS) * (own != EOS)[..., None]
            paths = paths.index_add(0, rows, tokens.flatten(1) @ self.gather[:length].flatten(0, 1))
        tokens = paths.new_zeros(*visibility.shape, paths.shape[1]).index_put((visibility,), paths)
        tokens = self.over_paths(tokens, visibility) * visibility[..., None]
        mean, spread = self.latent_out(tokens.flatten(1)).chunk(2, 1)
        if not self.design.sampling:
            return mean, mean.new_zeros(())
        spread = spread.clamp(-20, 5)  # the variance's logarithm
        return mean + (spread / 2).exp() * torch.randn_like(mean), (mean**2 + spread.exp() - spread - 1).mean() / 2

    def _paths(self, latents: Tensor) -> Tensor:
        tokens = self.latent_in(latents).unflatten(1, (self.paths, -1))
        return self.to_paths(tokens, tokens.new_ones(tokens.shape[:2], dtype=torch.bool))

    def _commands(self, paths: Tensor, length: int) -> Tensor:
        count = length * self.design.width
        tokens = functional.linear(paths, self.spread.weight[:count], self.spread.bias[:count])
        return self.to_commands(tokens.unflatten(1, (length, -1)))

    def forward(self, commands: Tensor, arguments: Tensor, visibility: Tensor, fill: Tensor) -> Tensor:
        """Return the loss of reconstructing a batch."""
        latents, divergence = self.encode(commands, arguments, visibility, fill)
        paths = self._paths(latents)
        flags, paths = self.path_out(paths), paths[visibility]
        loss = functional.cross_entropy(flags[..., :2].flatten(0, 1), visibility.long().flatten())
        loss += functional.cross_entropy(flags[visibility][:, 2:], fill[visibility]) + divergence.clamp(min=0.1)
        commands, arguments, parts = commands[visibility][:, 1:], arguments[visibility][:, 1:], []
        for rows, length in _by_length(commands):
            own = commands[rows, :length]
            needed = (own == EOS).cumsum(1) <= 1
            parts.append((self._commands(paths[rows], length)[needed], own[needed], arguments[rows, :length][needed]))
        tokens, commands, arguments = map(torch.cat, zip(*parts, strict=True))
        loss += functional.cross_entropy(self.command_out(tokens), commands)
        given, wanted = self._arguments(tokens)[self.used[commands]], arguments[self.used[commands]]
        if self.design.classifies:
            return loss + 2 * functional.cross_entropy(given, wanted.round().clamp(0, BOX).long())
        return loss + functional.l1_loss(given, wanted) / 8

    def _arguments(self, tokens: Tensor) -> Tensor:
        values = self.arguments_out(tokens)
        return values.unflatten(-1, (6, _CLASSES)) if self.design.classifies else (values / 4 + 0.5) * BOX

    def decode(self, latents: Tensor) -> tuple[Tensor, ...]:
        """Return the likeliest tensors for each latent vector."""
        paths = self._paths(latents)
        flags = self.path_out(paths)
        tokens = self._commands(paths.flatten(0, 1), self.length).unflatten(0, paths.shape[:2])
        commands, arguments = self.command_out(tokens).argmax(-1), self._arguments(tokens)
        arguments = arguments.argmax(-1).float() if self.design.classifies else arguments
        arguments = functional.pad(arguments.where(self.used[commands], PAD), (0, 0, 1, 0), value=PAD)
        commands = functional.pad(commands, (1, 0), value=SOS)
        return commands, arguments, flags[..., :2].argmax(-1).bool(), flags[..., 2:].argmax(-1)


def _by_length(commands: Tensor) -> Iterator[tuple[Tensor, int]]:
    """Yield the rows of each group of paths, and the length that holds them and one EOS."""
    lengths = (commands != EOS).sum(1) + 1
    groups = torch.bucketize(lengths, lengths.new_tensor(_LENGTHS))
    for group in groups.unique():
        rows = torch.nonzero(groups == group)[:, 0]
        yield rows, int(lengths[rows].max())


def as_dataset(stack: Stack) -> TensorDataset:
    """Return the graphics' tensors on the device, in the order in which the model takes them."""
    arrays = stack._replace(arguments=stack.arguments.astype(np.float32))
    return TensorDataset(*(torch.as_tensor(array, device=device()) for array in arrays))


def augmented(arguments: Tensor, design: Design) -> Tensor:
    """Scale and move each graphic's coordinates at random, within the design's `zoom` and `shift`."""
    uniform = torch.rand(len(arguments), 1, 1, 3, device=arguments.device)
    zoom = design.zoom[0] + (design.zoom[1] - design.zoom[0]) * uniform[..., :1]
    shift = design.shift * (2 * uniform[..., 1:] - 1).repeat(1, 1, 1, 3)
    return (arguments - BOX / 2) * zoom + BOX / 2 + shift


@torch.inference_mode()
def encoded(model: Autoencoder, stack: Stack) -> Tensor:
    """Return the latent vector of each graphic."""
    batches = zip(*(tensor.split(256) for tensor in as_dataset(stack).tensors), strict=True)
    return torch.cat([model.eval().encode(*batch)[0] for batch in batches])


@torch.inference_mode()
def decoded(model: Autoencoder, latents: Tensor) -> Stack:
    """Return the graphic of each latent vector."""
    batches = (model.eval().decode(batch) for batch in latents.split(64))
    return Stack(*(torch.cat(parts).cpu().numpy() for parts in zip(*batches, strict=True)))

"""Lion, with Muon for the blocks' matrices if asked, and their schedule."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from abupt.config import OptimizerConfig

LION_BETAS = (0.9, 0.99)
MUON_BETAS = (0.9025, 0.95)  # Nesterov momentum of 0.95, written as Lion writes its two rates


class LionMuon(torch.optim.Optimizer):
    """Lion steps by the sign of a smoothed gradient, and Muon by its matrix sign.

    A step also unscales and clips the gradient, and changes nothing if that is not finite: one NaN would freeze
    Lion's momentum for good. All this is decided on the device, so the host never waits for it.
    """

    _step_supports_amp_scaling = True  # torch's GradScaler then hands over `grad_scale` and does not synchronise

    def __init__(self, model: nn.Module, config: OptimizerConfig) -> None:
        # Matrices are grouped by shape: Muon takes them as a batch, and a CPU's allocator reuses blocks of that size.
        groups: dict[tuple, list[Tensor]] = defaultdict(list)
        for name, parameter in model.named_parameters():
            if not parameter.requires_grad:
                continue
            is_weight = name.endswith("weight")
            groups[is_weight, tuple(parameter.shape[1:]) if is_weight and ".matrices." in name else None].append(
                parameter
            )
        settings = [
            {
                "params": parameters,
                "lr": config.muon_lr if shape and config.muon_lr else config.lr,
                "weight_decay": config.weight_decay * is_weight,
                "matrix_shape": shape if config.muon_lr else None,
            }
            for (is_weight, shape), parameters in groups.items()
        ]
        super().__init__(settings, {})
        self.clip = config.clip
        self.gradient_norm = torch.zeros(())  # of the last step, before clipping

    @cached_property
    def _work(self) -> tuple[Tensor, list[Tensor], list[list[Tensor]]]:
        """One flat tensor, first for the gradient and then for the step, with views for each group and parameter."""
        groups = [group["params"] for group in self.param_groups]
        sizes = [[parameter.numel() for parameter in group] for group in groups]
        whole = groups[0][0].new_empty(sum(map(sum, sizes)))
        flat = list(whole.split([sum(of_group) for of_group in sizes]))
        views = [list(map(Tensor.view_as, part.split(n), group)) for part, n, group in zip(flat, sizes, groups)]  # noqa: B905
        return whole, flat, views

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            whole, flat, views = self._work
            torch._foreach_copy_(list(chain(*views)), [p.grad for group in self.param_groups for p in group["params"]])
            scale = getattr(self, "grad_scale", 1.0)
            self.gradient_norm = whole.dot(whole).sqrt() / scale
            whole.mul_((self.clip / self.gradient_norm).clamp(max=1) / scale).nan_to_num_(0, 0, 0)
            proceed = self.gradient_norm.isfinite().float()
            for group, gradient in zip(self.param_groups, flat, strict=True):
                self._direct(group, gradient, proceed)
            whole.mul_(proceed)
            for group, steps in zip(self.param_groups, views, strict=True):
                if group["weight_decay"]:
                    torch._foreach_mul_(group["params"], 1 - group["lr"] * group["weight_decay"] * proceed)
                torch._foreach_sub_(group["params"], steps, alpha=group["lr"])
        return loss

    def _direct(self, group: dict[str, Any], gradient: Tensor, proceed: Tensor) -> None:
        """Turn a group's gradient, in place, into the direction of its step."""
        shape, state = group["matrix_shape"], self.state[group["params"][0]]
        if not state:
            state["momentum"] = torch.zeros_like(gradient)
        direction_beta, momentum_beta = MUON_BETAS if shape else LION_BETAS
        state["momentum"].lerp_(gradient, (1 - momentum_beta) * proceed)
        gradient.lerp_(state["momentum"], direction_beta / momentum_beta)  # Lion's mix
        if shape:
            gradient.view(-1, *shape).copy_(matrix_sign(gradient.view(-1, *shape)))
        else:
            gradient.sign_()


def matrix_sign(matrices: Tensor, iterations: int = 5) -> Tensor:
    """Muon's Newton-Schulz iteration towards equal singular values, scaled so that entries are about one in size."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return matrix_sign(matrices.mT, iterations).mT
    x = matrices / matrices.norm(dim=(-2, -1), keepdim=True).clamp(min=1e-20)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(iterations):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float() * math.sqrt(x.shape[-1])


def schedule(step: int, steps: int, config: OptimizerConfig) -> float:
    """The share of the peak learning rate: a linear warm-up, then a cosine decay."""
    warmup = round(config.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    cosine = (1 + math.cos(math.pi * (step - warmup) / max(steps - warmup, 1))) / 2
    return config.final_lr_ratio + (1 - config.final_lr_ratio) * cosine

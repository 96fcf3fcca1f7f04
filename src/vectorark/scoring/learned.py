"""The models behind LPIPS and DINO."""

from vectorark.metrics.dino import dino_features
from vectorark.metrics.protocols import Protocol
from vectorark.model.extra import require_train_extra
from vectorark.tables.errors import BuildError


def require_models(protocol: Protocol, instead: str) -> None:
    """Fetch and load both, so that a missing one stops the work before it starts."""
    require_train_extra("scoring LPIPS and DINO", instead, ("torch", "transformers", "torchmetrics"))
    from vectorark.metrics.lpips import load_lpips

    try:
        load_lpips(protocol.lpips)
        dino_features([])
    except BuildError as error:
        raise BuildError(f"{error}\nTo go on without LPIPS and DINO, {instead}.") from error

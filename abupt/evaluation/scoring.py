"""One stored case against the model's prediction of it."""

__lazy_modules__ = ["abupt.prediction.quadrature", "data_pipelines.body"]

from collections.abc import Sequence

from abupt.evaluation.metrics import Score, field_errors
from abupt.network import Flow, Network
from abupt.prediction.facets import stored_surface
from abupt.prediction.quadrature import merge, split_faces
from data_pipelines.body import Body
from data_pipelines.case import Case, Table
from data_pipelines.errors import require
from data_pipelines.forces import drag_and_lift
from data_pipelines.store import Store

MOST_GEOMETRIES = 50  # repairing a file of millions of faces takes longer than predicting its flow


def some_of[T](cases: Sequence[T]) -> Sequence[T]:
    """As many as it is worth preparing the geometry file of."""
    return cases[:: -(-len(cases) // MOST_GEOMETRIES)]


def open_case(network: Network, store: Store, name: str) -> Case:
    facts = store.facts(name)
    for branch, fields in network.setup.scaling.fields.items():
        missing = fields.keys() - facts.moments.get(branch, {}).keys()
        require(not missing, f"{name} lacks {', '.join(missing)}, which the model predicts. Choose another dataset.")
    return Case(facts, store.tables(name, ["geometry", *network.setup.branches]))


def encode_case(network: Network, case: Case, **replaced: Table) -> Flow:
    conditions = network.setup.envelope.conditions_of(case.facts)
    return network.encode(case.tables | replaced, conditions, case.facts.freestream)


def score_case(network: Network, store: Store, name: str) -> Score:
    """At every surface cell and every stored volume point."""
    case = open_case(network, store, name)
    flow, freestream = encode_case(network, case), case.facts.freestream
    predicted = {branch: flow.fields(branch, case.tables[branch]) for branch in network.setup.branches}
    errors = {
        field: field_errors(case.tables[branch][field], values, freestream.pressure if "pressure" in field else None)
        for branch, fields in predicted.items()
        for field, values in fields.items()
    }
    return Score(case.facts, errors, drag_and_lift(case.tables["surface"] | predicted["surface"], freestream.alpha))


def forces_from_geometry(network: Network, store: Store, name: str) -> dict[str, float]:
    """Integrated over the geometry file, as in prediction. A `mesh` model gets its surface anchors from there too."""
    case = open_case(network, store, name)
    points, _ = merge(split_faces(Body(stored_surface(store, name, "design"), case.facts.ground)))
    fields = encode_case(network, case, surface=case.tables["geometry"]).fields("surface", points)
    return drag_and_lift(points | fields, case.facts.freestream.alpha)

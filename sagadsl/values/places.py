"""Where sagas are within the stored attributes of another saga.

A place is an attribute's name, and then a position at each level of that attribute's JSON. So it means the
same for every kind of container, no deploy can move it, and it gives away no key of a dict.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.text import to_json
from sagadsl.values import codec, objects

Place = tuple[str | int, ...]
_TAGS_OF_SAGAS = ("$object", "$registered")


def find(tree: Any, sagas: Mapping[int, object], place: Place) -> Iterator[tuple[Place, object]]:
    """Each saga in a tree that has just been encoded. `sagas` has them by the id() of their subtrees."""
    if id(tree) in sagas:
        yield place, sagas[id(tree)]
    for position, key in enumerate(_keys(tree)):
        if type(tree[key]) in (list, dict):
            yield from find(tree[key], sagas, (*place, position))


def of_items(name: str, text: str, items: Iterable[object]) -> dict[Place, object]:
    """The place of each item of the list or dict that has this text.

    A dict whose keys are not plain text is stored as `{"$dict": [[key, item], ...]}`.
    """
    if text.startswith('{"$dict"'):
        return {(name, 0, position, 1): item for position, item in enumerate(items)}
    return {(name, position): item for position, item in enumerate(items)}


def put_back(holder: object, text: str, sagas: Mapping[Place, object | None]) -> dict[Place, object]:
    """Give a holder that was rebuilt from `text` the sagas themselves, in place of its copies of them.

    A copy stays where `sagas` has none, and in an attribute that cannot be rebuilt with the saga as it is
    now, which a registered type's `load` may refuse. Return all the sagas that it then holds.
    """
    held: dict[Place, object] = {}

    def with_sagas(tree: Any, place: Place, found: dict[Place, object]) -> Any:
        is_a_saga = _is_a_saga(tree)
        if is_a_saga and (saga := sagas.get(place)) is not None:
            found[place] = saga
            return saga
        for position, key in enumerate(_keys(tree)):
            tree[key] = with_sagas(tree[key], (*place, position), found)
        if is_a_saga:
            found[place] = tree = codec.decode_tree(tree)
        return tree

    if any(tag in text for tag in _TAGS_OF_SAGAS):
        for name, tree in codec.trees_of_fields(text).items():
            found: dict[Place, object] = {}
            try:
                filled = with_sagas(tree, (name,), found)
                if found:
                    objects.set_attribute(holder, name, codec.decode_tree(filled))
                held |= found
            except Exception as error:
                pass_on(error)
    return held


def with_states(text: str, states: Mapping[Place, str]) -> str:
    """A holder's text, in which the sagas in these places have the attributes of these texts."""

    def replaced(tree: Any, place: Place) -> Any:
        if place in states and "$object" in tree:
            return {"$object": [tree["$object"][0], codec.trees_of_fields(states[place])]}
        for position, key in enumerate(_keys(tree)):
            tree[key] = replaced(tree[key], (*place, position))
        return tree

    trees = codec.trees_of_fields(text)
    return codec.join({name: to_json(replaced(tree, (name,))) for name, tree in trees.items()})


def _keys(tree: Any) -> Iterable[Any]:
    if type(tree) is list:
        return range(len(tree))
    return tree if type(tree) is dict else ()


def _is_a_saga(tree: Any) -> bool:
    if type(tree) is not dict:
        return False
    return any(tag in tree and objects.is_a_saga(objects.find_class(tree[tag][0])) for tag in _TAGS_OF_SAGAS)

"""An allow-list of documents."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from graphql import REMOVE, DocumentNode, FieldNode, GraphQLError, Visitor, parse, print_ast, visit

from chartside.core.errors import RequestRefused
from chartside.db.programs import SetupError


class _WithoutTypename(Visitor):
    def enter_field(self, node: FieldNode, *_: Any) -> Any:
        return REMOVE if node.name.value == "__typename" and not node.alias else None


def _normalize(document: DocumentNode) -> frozenset[str]:
    """A form for comparing documents, which ignores formatting, the order of fragments and __typename."""
    return frozenset(map(print_ast, visit(document, _WithoutTypename()).definitions))


class TrustedDocuments:
    def __init__(self, manifests: Iterable[Path]) -> None:
        """A manifest maps ids to documents, or is Apollo's list of operations."""
        self.by_id: dict[str, str] = {}
        self._allowed = set()
        for path in manifests:
            try:
                manifest = json.loads(path.read_bytes())
                if isinstance(manifest.get("operations"), list):
                    manifest = {each["id"]: each["body"] for each in manifest["operations"]}
                for document_id, text in manifest.items():
                    self._allowed.add(_normalize(parse(text)))
                    self.by_id[document_id.removeprefix("sha256:")] = text
                    self.by_id[hashlib.sha256(text.encode()).hexdigest()] = text
            except (OSError, ValueError, LookupError, TypeError, AttributeError, GraphQLError) as error:
                raise SetupError(f"{path} is not a manifest of trusted documents: {error}") from None

    def require(self, document: DocumentNode) -> None:
        if _normalize(document) not in self._allowed:
            raise RequestRefused(
                "DOCUMENT_NOT_TRUSTED", "This server runs only the documents on its allow-list.", 403
            )

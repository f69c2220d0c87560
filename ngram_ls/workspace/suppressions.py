"""Accepted findings: the entries of `accepted.txt`, and those of unsaved documents."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from ngram_ls.proofreading.findings import Code, Finding
from ngram_ls.text.document import Document
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.discovery import list_documents
from ngram_ls.workspace.word_lists import SUPPRESSIONS_FILE, format_suppression, normalize_entry

_ENTRY = re.compile(rf"(?:\./)?(.+?): (?:{'|'.join(get_args(Code))}): (.*)")


class Suppressions:
    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._unsaved_entries: set[str] = set()

    def filter_findings(self, document_name: str | None, findings: Iterable[Finding]) -> list[Finding]:
        """Return the `findings` of `document_name` that are not accepted."""
        entries = self._configuration.suppressions if document_name else self._unsaved_entries
        names = self._get_names(document_name) if entries else ()
        return [
            finding
            for finding in findings
            if not any(format_suppression(name, finding.code, finding.context) in entries for name in names)
        ]

    def add_findings(self, findings_by_name: Mapping[str | None, Sequence[Finding]]) -> list[str]:
        """Accept the findings of each document, and return the names of those whose findings were not stored.

        An entry quotes text, so that of an ignored or external document goes to the personal list, if that is enabled.
        """
        configuration = self._configuration
        root = self._configuration.root
        names = [name for name, findings in findings_by_name.items() if name and findings]
        path = root and (root / names[0] if len(names) == 1 else root)
        shared_names = list_documents(root, configuration.settings, path).files if path and names else {}
        shared_entries = list[str]()
        personal_entries = list[str]()
        rejected_names = []
        for document_name, findings in findings_by_name.items():
            name, full_name = self._get_names(document_name)
            is_shared = name in shared_names and name != full_name
            entries = [
                format_suppression(name if is_shared else full_name, finding.code, finding.context)
                for finding in findings
            ]
            if not document_name:
                self._unsaved_entries.update(entries)
            elif is_shared:
                shared_entries += entries
            elif configuration.personal:
                personal_entries += entries
            elif entries:
                rejected_names.append(name)
        for entries, personal in ((shared_entries, False), (personal_entries, True)):
            if entries:
                configuration.update_list(SUPPRESSIONS_FILE, personal, entries)
        return rejected_names

    def remove_stale_entries(self, documents: Iterable[Document]) -> int:
        """Remove the entries whose words are no longer in `documents`, or whose file is gone. Return their number."""
        configuration = self._configuration
        root = self._configuration.root
        contexts_by_name: dict[str, dict[str, str]] = defaultdict(dict)
        for entry in configuration.suppressions:
            if match := _ENTRY.fullmatch(entry):
                contexts_by_name[match[1]][entry] = match[2]
        stale_entries: set[str] = set()
        for document in documents:
            names = map(normalize_entry, self._get_names(document.name))
            if contexts := {key: value for name in names for key, value in contexts_by_name.pop(name, {}).items()}:
                tokens = document.tokens
                text = normalize_entry(" ".join(tokens.table.words[word] for word in tokens.words.tolist() if word))
                text = f" {text} "
                stale_entries.update(entry for entry, context in contexts.items() if f" {context} " not in text)
        # An entry's name is normalized, so it may differ from the name on disk.
        for name in list_documents(root, configuration.settings, root).files if root and contexts_by_name else ():
            contexts_by_name.pop(normalize_entry(name), None)
        for name, contexts in contexts_by_name.items():
            if root and (root / name).is_relative_to(root) and not os.path.lexists(root / name):
                stale_entries.update(contexts)
        if stale_entries:
            for personal in {not root, configuration.personal}:
                configuration.update_list(SUPPRESSIONS_FILE, personal, removed_entries=stale_entries)
        return len(stale_entries)

    def _get_names(self, document_name: str | None) -> tuple[str, str]:
        """Return the names of `document_name` in the workspace's list and in the personal list."""
        root = self._configuration.root
        name = document_name or ""
        return name, (root / name).as_posix() if root and name else name

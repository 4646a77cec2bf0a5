"""From all the phrases that a text could hold, to those that it means."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from askdx.consult.parsing.lexicon import Lexicon, Target
from askdx.consult.parsing.matcher import Hit
from askdx.consult.parsing.phrases import REACH, strays
from askdx.consult.parsing.stance import Stance
from askdx.consult.parsing.tokens import (
    DESCRIPTIONS,
    GLUE,
    JOINERS,
    NEGATORS,
    PLACES,
    SUBJECTS,
    Role,
    Token,
    content,
    roles,
)
from askdx.domain.catalog import Catalog

Found = Hit[Target]
_MOST_STRAYS = 3


def select(hits: Sequence[Found], catalog: Catalog, lexicon: Lexicon) -> list[Found]:
    """The hits to keep, in the order of the text. An option's hit takes in its anchor's words."""
    named = [hit for hit in hits if hit.key.option is None]
    options = _most_specific([hit for hit in hits if hit.key.option is not None])
    anchors = _live_anchors(named, catalog, set(lexicon.anchors.values()))
    details = _attach(options, anchors, catalog, lexicon)
    # A choice's own name only anchors its options, unless it is denied: "no recent travel".
    plain = [hit for hit in named if not catalog.finding(hit.key.finding).options or hit.negated]
    kept = _without_rivals(plain + details, lexicon)
    taken = {token for hit in kept for token in hit.tokens}
    loose = [hit for hit in options if taken.isdisjoint(hit.tokens)]
    kept += _afterthoughts(loose, anchors, lexicon, taken)
    return sorted(_without_overreach(kept, named), key=lambda hit: hit.start)


def _most_specific(options: list[Found]) -> list[Found]:
    """In "earache in my left ear", neither "ear" means both ears."""
    named: dict[int, set[frozenset[str]]] = defaultdict(set)
    for hit in options:
        named[id(hit.clause)].add(_terms(hit))
    return [hit for hit in options if not any(map(_terms(hit).__lt__, named[id(hit.clause)]))]


def _terms(hit: Found) -> frozenset[str]:
    return frozenset(token.term for token in hit.tokens)


def _live_anchors(named: list[Found], catalog: Catalog, anchors: set[str]) -> list[Found]:
    """The word "spreading" is about pain only if pain, not a rash, was the last thing named."""
    parents = {catalog.finding(anchor).parent for anchor in anchors} | anchors
    live, topic = [], None
    for hit in named:
        finding = catalog.finding(hit.key.finding)
        if finding.id in parents and not finding.options:
            topic = finding.id
        if finding.id in anchors and finding.parent in (None, topic):
            live.append(hit)
    return live


def _attach(
    options: list[Found], anchors: list[Found], catalog: Catalog, lexicon: Lexicon
) -> list[Found]:
    """Each option together with its closest anchor."""
    nearby: dict[tuple[int, str], list[Found]] = defaultdict(list)
    for anchor in anchors:
        nearby[id(anchor.clause), anchor.key.finding].append(anchor)
    describing = {token for option in options for token in option.tokens}
    attached: list[tuple[Found, Found, bool]] = []
    for option in options:
        anchor_id = lexicon.anchors[option.key.finding]
        cued = catalog.finding(anchor_id).parent is not None
        fitting = [
            joined
            for anchor in nearby[id(option.clause), anchor_id]
            if not (cued and anchor.used[-1] > option.used[0])
            and (joined := _join(option, anchor, describing))
        ]
        if fitting:
            attached.append((option, min(fitting, key=_looseness), cued))
    # In "pain spreading to my jaw", the jaw is where it spreads and not where it is.
    claimed = {option.tokens for option, _, cued in attached if cued}
    return [joined for option, joined, cued in attached if cued or option.tokens not in claimed]


def _join(option: Found, anchor: Found, describing: set[Token]) -> Found | None:
    if abs(anchor.used[0] - option.used[0]) > REACH:
        return None
    used = sorted({*anchor.used, *option.used})
    between = strays(option.clause, used)
    if between is None or len(between) > _MOST_STRAYS:
        return None
    # A site may stand some way off, but "bad" in "bad cough with pain" is the cough's.
    if _is_site(option) or all(t in describing or t.role in PLACES | DESCRIPTIONS for t in between):
        return Hit(option.key, option.clause, used)
    return None


def _without_rivals(hits: list[Found], lexicon: Lexicon) -> list[Found]:
    """Drop each reading whose words are all better explained by others.

    "Runny nose sore throat" holds "nose sore", and "coughing blood" holds "cough".
    """
    readings: dict[frozenset[Token], list[Found]] = defaultdict(list)
    for hit in hits:
        readings[hit.tokens].append(hit)
    users = _by_token(set(readings))
    kept = []
    for words, alike in sorted(readings.items(), key=lambda item: _weakness(item[1]), reverse=True):
        own = {lexicon.anchors.get(hit.key.finding) for hit in alike}
        rivals = {
            other
            for token in words
            for other in users[token]
            if other != words and _competes(readings[other][0], alike[0])
            if not any(rival.key.finding in own for rival in readings[other])
        }
        covered = frozenset().union(*rivals)
        if not (words <= covered and any(_adds_to(words, rival) for rival in rivals)):
            kept += alike
            continue
        if any(words < rival for rival in rivals):  # "chest pain at rest" is still chest pain
            kept += [hit for hit in alike if _is_plain_detail(hit)]
        for token in words:
            users[token].remove(words)
    return kept


def _competes(rival: Found, hit: Found) -> bool:
    if rival.tokens < hit.tokens and roles(rival.tokens) <= DESCRIPTIONS:
        return False  # in "sore red eye", a bare "sore" is no better than "sore eye"
    inside = roles(rival.clause[rival.used[0] : rival.used[-1]])
    if inside & JOINERS and not hit.tokens < rival.tokens:
        return False  # "red and sore" leaves "red eye" alone
    # "Cough without blood" denies the blood and leaves the cough.
    return not (inside & NEGATORS and rival.negated and not hit.negated)


def _adds_to(words: frozenset[Token], rival: frozenset[Token]) -> bool:
    return words < rival or not roles(rival - words) <= GLUE


def _is_plain_detail(hit: Found) -> bool:
    affirmed = hit.key.option is not None and hit.stance is Stance.AFFIRMED
    return affirmed and not strays(hit.clause, hit.used)


def _afterthoughts(
    options: list[Found], anchors: list[Found], lexicon: Lexicon, taken: set[Token]
) -> Iterator[Found]:
    """Options in a clause of their own go to the nearest anchor: "chest pain, sharp, 8/10"."""
    affirmed = [anchor for anchor in anchors if anchor.stance is Stance.AFFIRMED]
    describing = {token for option in options for token in option.tokens}
    for option in options:
        words, kinds = content(option.clause), roles(option.clause)
        alone = all(token in describing or token.role is Role.DEGREE for token in words)
        if not alone or not taken.isdisjoint(words) or kinds & SUBJECTS:
            continue
        if _is_site(option) and option.clause[0].role is Role.MY:
            continue  # "..., my chest" begins a new thought; "..., in my chest" does not
        earlier = [anchor for anchor in affirmed if anchor.start < option.start]
        nearest = earlier[-1:] or ([] if _is_site(option) else affirmed[:1])
        if nearest and nearest[0].key.finding == lexicon.anchors[option.key.finding]:
            yield option


def _without_overreach(kept: list[Found], named: list[Found]) -> Iterator[Found]:
    """A barking cough is also a cough, but "no barking cough" does not deny one."""
    sharing: dict[frozenset[Token], set[Target]] = defaultdict(set)
    for hit in kept:
        sharing[hit.tokens].add(hit.key)
    shorter: dict[Target, set[frozenset[Token]]] = defaultdict(set)
    for hit in named:
        shorter[hit.key].add(hit.tokens)
    for hit in kept:
        implied = len(sharing[hit.tokens]) > 1 and any(hit.tokens > w for w in shorter[hit.key])
        if not (hit.negated and implied):
            yield hit


def _is_site(option: Found) -> bool:
    return Role.BODY in roles(option.tokens)


def _looseness(hit: Found) -> tuple[int, int]:
    slack = hit.used[-1] - hit.used[0] + 1 - len(hit.used)
    return len(strays(hit.clause, hit.used) or ()), slack


def _weakness(alike: list[Found]) -> tuple[tuple[int, int], int]:
    return min(map(_looseness, alike)), -len(alike[0].used)


def _by_token(readings: set[frozenset[Token]]) -> dict[Token, set[frozenset[Token]]]:
    users: dict[Token, set[frozenset[Token]]] = defaultdict(set)
    for words in readings:
        for token in words:
            users[token].add(words)
    return users

"""Productive English word formation: affixes, and the Greek and Latin combining forms of science (model-labelled)."""

import re
from collections.abc import Iterator
from functools import cache

_MIN_STEM_LENGTH = 4
"""A shorter remainder of a typo is often a word by chance."""
_MIN_COMBINED_STEM_LENGTH = 5
"""After a combining form, of which there are many more than prefixes."""
_PREFIXES = """
anti auto bi bio co counter cross cyber de down eco eigen endo epi exo extra geo hemi hetero homo hyper hypo infra inter
intra iso juxta macro mega meta micro mid mini mis mono multi nano neo non out over para peri poly post pre proto
pseudo quasi re retro semi sub super supra tele trans tri ultra un under up
"""
_SUFFIXES = {
    # Each suffix, and the endings of the stem that it replaces.
    "able": ("", "e"),
    "ability": ("able",),
    "ably": ("able",),
    "iable": ("y",),
    "ibility": ("ible",),
    "ness": ("",),
    "iness": ("y",),
    "less": ("",),
    "like": ("",),
    "wise": ("",),
    "ize": ("", "y", "e"),
    "ization": ("ize",),
    "ized": ("ize",),
    "izing": ("ize",),
    "izer": ("ize",),
    "ification": ("ify",),
    "ifier": ("ify",),
    "ator": ("ate",),
    "atory": ("ate",),
    "ylated": ("", "e", "yl"),
    "ylation": ("", "e", "yl"),
    "ative": ("ate",),
    "ational": ("ation",),
    "ist": ("y", "ism"),
    "istic": ("ist",),
    "ism": ("", "ist"),
    "ical": ("ic",),
    "ically": ("ic",),
    "ogic": ("ogy",),
    "aphic": ("aphy",),
    "icity": ("ic",),
    "ality": ("al",),
    "ivity": ("ive",),
    "ally": ("al",),
    "ively": ("ive",),
    "ously": ("ous",),
    "ingly": ("ing",),
    "lessly": ("less",),
}
_ROOTS = """
acr aden adip adren aer agr angi anthrop aort arteri arthr astr ather atri audi bacteri bi blephar brachi bronch
carcin cardi cephal cerebr cervic chem chlor cholangi cholecyst chondr chrom chromat chron col colon colp coron cortic
cost crani cry cyan cyst cyt dendr dermat duoden electr embry encephal endocrin endometri enter epidemi erythr esophag
oesophag fibr fluor gastr gen gingiv gli glomerul gloss gluc glyc granul gynec gynaec hem haem hemat haemat hepat hist
hydr hyster ile immun irid jejun kary kerat lapar laryng leuk leuc lip lith lumb lymph lymphaden magnet mamm mast
mechan melan mening metall morph muc muscul my myc myel nas necr nephr neur neutr nitr nucle ocul odont olig onc
oophor ophthalm opt orchi organ orth oste ot pale palae pancreat pancreatic path ped paed pharmac pharyng phleb phosph
phot phyl physi phyt pleur pneum pneumon proct prostat prote psych pulmon pyel radi rect ren retin rheumat rhin
salping sarc scler ser sigmoid somat spectr splen spondyl stere stomat synov tend therm thorac thromb thym thyr
thyroid tox toxic trache ur ureter urethr uter vas vascul ven ventricul vertebr vir xen zo
"""
_COMBINING_SUFFIXES = """
algia ectasia ectomy ectomies emia aemia emic aemic itis oma omas omata osis oses otic uria omics omic ome opia oblast
oblasts oblastic ocele ocentesis oclast oclasts ocyte ocytes ocytic ocytosis ogenesis ogenetic ogenic ogenous ogram
ograms ograph ographic ography olith ology ologic ological ologically ologies ologist ologists olysis olytic omalacia
omegaly ometer ometers ometric ometry opathic opathy opathies openia openic opexy ophage ophagia ophagy ophil ophilia
ophilic ophobia ophobic oplasia oplasm oplastic oplasty oplegia opoiesis opoietic optosis orrhage orrhagia orrhaphy
orrhea orrhoea oscope oscopic oscopy oscopies ostasis ostatic ostomy ostomies otaxis otherapy otomy otomies otoxic
otoxicity otroph otrophic otrophy otropic otropism
"""
_DRUG_NAME = (
    "[a-z]{3,}(?:[iu]mab|[aei]nib|xaban|[ao]pril|sartan|statin|olol|azole|mycin|cillin|cycline|floxacin|[aio]vir|dipine"
    "|gliptin|gliflozin|glutide|parin|azepam|oxetine|triptan|platin|taxel|rubicin|setron|coxib|profen|caine)"
)
"""By the stems that international nonproprietary names use."""
_MISJOINED_SUFFIX = re.compile(r"(?:[^cge]e(?:able|ize|ism)|[cg]able|[^aeiou]y(?:able|ness))$")
"""A final "e" is dropped before a vowel, except after a soft "c" or "g", and a final "y" becomes "i"."""
_ISE_INFIX = re.compile(r"(?<=...[^aeiou])is(?=e[sdr]?$|ers$|ing$|ations?$|able$|ability$)")
_BRITISH_DIGRAPH = re.compile(
    r"(?<=h)ae(?=m)|ae(?=mi[ac]|sthe)|(?<=p)ae(?=di|do)|(?<=gyn)ae|oe(?=dema|sophag|str[aiou])|(?<=rrh)oe|(?<=pn)oe"
)


def list_derivation_stems(word: str) -> Iterator[str]:
    """Yield each string from which one affix or combining form, spelled by the rules, would derive `word`."""
    if (standard_word := _ISE_INFIX.sub("iz", word)) != word:
        yield standard_word
    for suffix, endings in _SUFFIXES.items():
        if word.endswith(suffix):
            base = word.removesuffix(suffix)
            if not _MISJOINED_SUFFIX.search(word):
                yield from (base + ending for ending in endings if len(base + ending) >= _MIN_STEM_LENGTH)
    prefixes, combining_forms = _get_prefixes()
    for length in range(2, len(word) - _MIN_STEM_LENGTH + 1):
        is_combining_form = word[:length] in combining_forms and len(word) - length >= _MIN_COMBINED_STEM_LENGTH
        if is_combining_form or word[:length] in prefixes:
            yield word[length:]


def list_alternative_derivations(word: str) -> list[str]:
    """Return the spellings of `word` with a competing affix. If one is a word, `word` is an error for it."""
    alternatives = [word.replace("able", "ible"), word.replace("abil", "ibil"), word.replace("ably", "ibly")]
    alternatives.append(word.replace("ousity", "osity"))
    alternatives += [prefix + word[2:] for prefix in ("in", "im", "ir", "il") if word.startswith("un")]
    return [alternative for alternative in alternatives if alternative != word]


def simplify_digraphs(word: str) -> str:
    """Return `word` with the American "e" for the "ae" and "oe" of British medical spelling."""
    return _BRITISH_DIGRAPH.sub("e", word)


def is_neoclassical_compound(word: str) -> bool:
    """Return whether `word` consists of combining forms alone, as "hepatologist" does, or names a drug."""
    return bool(_compile_compound_pattern().fullmatch(word))


@cache
def _get_prefixes() -> tuple[frozenset[str], frozenset[str]]:
    return frozenset(_PREFIXES.split()), frozenset(f"{root}o" for root in _ROOTS.split() if len(root) > 2)


@cache
def _compile_compound_pattern() -> re.Pattern[str]:
    roots = "|".join(_ROOTS.split())
    suffixes = "|".join(_COMBINING_SUFFIXES.split())
    prefixes = "hyper|hypo|endo|peri|poly|pan|hemi|micro|macro|dys"
    return re.compile(f"(?:{prefixes})?(?:(?:{roots})o?){{1,3}}(?:{suffixes})|{_DRUG_NAME}")

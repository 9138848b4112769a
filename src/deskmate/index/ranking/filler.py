"""English words that help little to find code."""

from functools import cache

from deskmate.index.ranking.terms import terms_in
from deskmate.text.words import WORD

# Rare in code, so they would count for much, yet they say nothing of the subject.
FILLER = frozenset(
    WORD.findall("""
    a about above actual actually after again all already also although always am an and another any anyone are aren as
    at be because been before behavior behaviour being believe below both bug but by can cannot code com could couldn
    currently description did didn do does doesn doing don done due each eg either else etc even example expected few
    fine fix fixed fixes following for from further get gets getting github give gives go goes going got had happen
    happens has have having he hello her here hi him his how however if in instead into is isn issue it its itself just
    know let like ll look looks made make makes many may maybe me might more most much must my need needs no nor not now
    of on once one only or org other our out over own please possible pr probably problem quite rather re really
    reproduce same say see seem seems shall she should shouldn simply since so some someone something steps still such
    sure than thank thanks that the their them then there these they thing things think this those though through thus
    ticket to too traceback tried trying under until up us use used uses using ve very want was wasn way we well were
    what when where whether which while who why will with without won work working works would www yet you your
    """)
)
# More often about the report than about its subject.
_VAGUE = """
    able actual add additional against allow always appear avoid better between break broken call case cause change
    check commit consider correct crash detail discuss during ensure error every exception exist fail failure follow
    function handle happen however improve incorrect information instead introduce last longer method missing need new
    notice observe occur patch per prevent previous produce proper propose provide raise recent regression remove report
    result similar solution specify suggest support throw thrown unable unexpected version via within without wrong
    """


@cache
def vague_terms() -> frozenset[str]:
    return frozenset(terms_in(_VAGUE))

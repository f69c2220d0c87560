"""Latin and French phrases that English prose uses as they stand (model-labelled)."""

from itertools import pairwise

_PHRASES = """
a fortiori, a posteriori, a priori, a la carte, ab initio, ab ovo, actus reus, ad absurdum, ad hoc, ad hominem, ad
infinitum, ad interim, ad lib, ad libitum, ad litem, ad nauseam, ad valorem, alma mater, alter ego, amicus curiae,
amici curiae, anno domini, annus horribilis, annus mirabilis, au contraire, au fait, au pair, avant garde, bete noire,
bon appetit, bon mot, bon voyage, bona fide, bona fides, carpe diem, carte blanche, casus belli, cause celebre, caveat
emptor, ceteris paribus, cogito ergo sum, compos mentis, contra proferentem, corpus callosum, corpus delicti, coup de
grace, cui bono, cul de sac, cum laude, curriculum vitae, de facto, de jure, de minimis, de novo, de rigueur, deja vu,
deus ex machina, dramatis personae, du jour, ejusdem generis, en banc, en bloc, en masse, en route, en suite, eo ipso,
erga omnes, esprit de corps, et al, et alia, et alii, et cetera, et seq, ex aequo, ex ante, ex cathedra, ex gratia, ex
hypothesi, ex nihilo, ex officio, ex parte, ex post facto, ex situ, ex vivo, exempli gratia, fait accompli, faux pas,
force majeure, forum non conveniens, habeas corpus, homo sapiens, honoris causa, in absentia, in extenso, in extremis,
in flagrante delicto, in limine, in loco parentis, in medias res, in memoriam, in personam, in rem, in silico, in
situ, in toto, in utero, in vacuo, in vitro, in vivo, inter alia, inter alios, inter se, inter vivos, intra vires,
ipse dixit, ipso facto, ipso jure, joie de vivre, jus cogens, jus sanguinis, jus soli, laissez faire, lex loci, lex
specialis, lingua franca, lis pendens, locum tenens, locus classicus, locus standi, magna cum laude, magnum opus, mala
fide, mea culpa, memento mori, mens rea, modus operandi, modus ponens, modus tollens, modus vivendi, mutatis mutandis,
ne plus ultra, nolle prosequi, nolo contendere, nom de plume, non sequitur, nota bene, nunc pro tunc, obiter dicta,
obiter dictum, op cit, opinio juris, pacta sunt servanda, par excellence, parens patriae, pari passu, per annum, per
capita, per curiam, per diem, per incuriam, per se, per stirpes, persona non grata, post hoc ergo propter hoc, post
mortem, prima facie, primus inter pares, pro bono, pro forma, pro rata, pro se, pro tanto, pro tem, pro tempore,
quantum meruit, quid pro quo, quo warranto, quod erat demonstrandum, ratio decidendi, reductio ad absurdum, res
gestae, res ipsa loquitur, res judicata, respondeat superior, rigor mortis, sensu lato, sensu stricto, sine die, sine
qua non, sotto voce, stare decisis, status quo ante, sua sponte, sub judice, sub rosa, subpoena duces tecum, sui
generis, sui juris, summa cum laude, tabula rasa, tempus fugit, terra firma, terra incognita, terra nullius, tour de
force, tu quoque, ultra vires, vice versa, vis a vis, viva voce, voir dire, volenti non fit injuria, vox populi
"""
FOREIGN_BIGRAMS = frozenset(bigram for phrase in _PHRASES.split(",") for bigram in pairwise(phrase.split()))

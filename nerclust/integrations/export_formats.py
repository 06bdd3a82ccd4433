"""The formats of `export`, each with the advice that is printed for its tool.

In that advice, FILE stands for the output's path, and NAME for its file name.
"""

EXPORT_FORMATS = {
    "mkcls": "FILE stands in for mkcls's output, such as the .vcb.classes file of GIZA++ or Moses",
    "brown": "FILE stands in for the `paths` file of a Brown clusterer",
    "stanford": """add to Stanford NER's properties:
useDistSim = true
distSimLexicon = FILE
casedDistSim = true
unknownWordDistSimClass = 0""",
    "opennlp": """put FILE in the folder given to -resources, and add to the -featuregen descriptor:
<generator class="opennlp.tools.util.featuregen.WordClusterFeatureGeneratorFactory">
  <str name="dict">NAME</str>
  <bool name="lowerCase">false</bool>
</generator>""",
    "spacy": """to fill `token.cluster`, which spaCy's own NER does not read:
import srsly
nlp.vocab.lookups.set_table("lexeme_cluster", spacy.lookups.Table(data=srsly.read_json("FILE")))""",
}

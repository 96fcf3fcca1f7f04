"""Draw the glyphs of the fonts that `pictures` names. No family is in two splits."""

from vectorark.model.readable.glyphs import glyph_pictures
from vectorark.model.readable.pictures import write_pictures
from vectorark.model.readable.stage import run_stage

if __name__ == "__main__":
    with run_stage() as (recipe, [shards]):
        write_pictures(shards, glyph_pictures([recipe.pictures], recipe.characters, recipe.score.split))

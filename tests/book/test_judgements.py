"""Dissimilarities and features, as people save them."""

import numpy as np
import pytest
from scipy.io import savemat

from haidbook.similarity.judgements import extreme_pairs, read_features, read_judgements
from haidlib.cli import main

IMAGES = ["a/01.png", "a/Cat.jpg", "b/dög.png"]
MATRIX = np.array([[0, 1.5, 2], [1.5, 0, 4], [2, 4, 0]])
PAIRS = "a,b,dissimilarity\n01,cat,1.5\n01,dög,2\ncat,dög,4"


def saved(tmp_path, text):
    (tmp_path / "table.csv").write_text(text, "utf-8")
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "text",
    [
        ",01,Cat,dög\n01,0,1.5,2\nCat,1.5,0,4\ndög,2,4,0",
        "\ufeffsep=;\r\nMy study\r\n\r\ndissimilarity;DÖG;1;cat;;\r\n1;2;;1,5\r\ncat;4;1,5;-\r\ndo\u0308g;0;2;4\r\n;;;",
        "\t01.png\ta/Cat\tb\\dög.png\n01.png\t0\na/Cat\t1.5\t0\nb\\dög.png\t2\t4\t0",
        ",01,cat,dög\n01,0,0,\ncat,1.5,0,0\ndög,2,4,0",
        '"01","cat","dög"\n"01",0,1.5,2\n"cat",NA,0,4\n"dög",NA,NA,0',
        ",01,cat,dög\n01,0,1,2\ncat,2,0,4\ndög,2,4,0",
        PAIRS,
        PAIRS.replace("dissimilarity", "dissimilarity,Notes") + ",unsure",
        ",Distance,Image 1,Image 2\n0,3,cat,1\n1,4,dög,1\n2,8,dög,cat",
    ],
)
def test_every_form_gives_the_same_matrix(tmp_path, text):
    (found,) = read_judgements(saved(tmp_path, text), IMAGES)
    assert found == pytest.approx(MATRIX / np.sqrt((MATRIX**2).mean()))


TRIANGLE = ",01,cat,dög\n01,\ncat,9\ndög,1,2"


@pytest.mark.parametrize(
    "caption",
    [
        "Similarity ratings (9 = identical)\n",
        "My study\nPairwise similarities\n\n",
        "Ratings (1 = very different, 9 = the same)\n",
        "From 1 (not at all similar) to 9\n",
        "Distances: larger values mean more alike\n",
        "How similar are they?\n",
        "mean_similarity",
    ],
)
def test_a_triangle_whose_title_or_corner_names_similarities_is_refused(tmp_path, caption):
    with pytest.raises(ValueError, match=r"table\.csv holds similarities: its title .* larger means more alike"):
        read_judgements(saved(tmp_path, caption + TRIANGLE), IMAGES)


@pytest.mark.parametrize(
    "caption",
    [
        "",
        "Dissimilarity ratings (9 = very different)\n",
        "Similarity ratings (1 = identical)\n",
        "Similarity study\ndistance",
        "Similarity ratings: the larger, the less alike\n",
        "1 - correlation\n",
    ],
)
def test_any_other_triangle_holds_dissimilarities_and_its_extreme_pairs_are_named(tmp_path, caption):
    table = extreme_pairs(read_judgements(saved(tmp_path, caption + TRIANGLE), IMAGES), IMAGES, 1)
    assert table.to_dict("list") == {
        "Read as most alike": ["a/01.png and b/dög.png"],
        "Read as least alike": ["a/01.png and a/Cat.jpg"],
    }


def test_people_come_from_a_column_or_from_files(tmp_path):
    rows = [
        f"{person},{pair},{5 + n * sign}"
        for person, sign in (("p", 1), ("q", -1))
        for n, pair in enumerate(["1,cat", "1,dög", "cat,dög"])
    ]
    saved(tmp_path, "\n".join(["participant_id,a,b,distance", *rows]))
    (tmp_path / "third.csv").write_text(PAIRS, "utf-8")
    people = read_judgements(tmp_path, IMAGES)
    assert people[:, 1, 2] / people[:, 0, 1] == pytest.approx([7 / 5, 3 / 5, 4 / 1.5])
    (tmp_path / "third (2).csv").write_text(PAIRS, "utf-8")
    with pytest.raises(ValueError, match="is a copy of"):
        read_judgements(tmp_path, IMAGES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PAIRS.replace("cat", "kat"), "match no image: 'kat'; and images without a label: 'a/Cat.jpg'"),
        (PAIRS.replace(",4", ","), "lacks the pair 'a/Cat.jpg' and 'b/dög.png'"),
        (PAIRS.replace("1.5", "1,5"), "line 2 has more cells"),
        (PAIRS.replace("1.5", '"1,500"'), "separator of thousands"),
        (PAIRS.replace("1.5", "far"), "line 2: 'far' is not a number"),
        (PAIRS.replace("1.5", "-9"), "negative"),
        (PAIRS.replace("dissimilarity", "Similarity"), "holds similarities"),
        (PAIRS.replace("dissimilarity", "rating"), "more is less alike"),
        (",01,cat,dög\n01,1,.5,.2\ncat,.5,1,.4\ndög,.2,.4,1", "seems to hold similarities"),
        (",01,cat,dög\n01,0,1,2\ncat,1,0,4\ndög,2,4,0\ncat,1,0,3", "'cat' twice"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_judgements(saved(tmp_path, text), IMAGES)


@pytest.mark.parametrize(
    "text", [",size\ndög,3\n1,1\ncat,2.5", '"","image","size"\n"1","dög",3\n"2","01",1\n"3","cat",2.5']
)
def test_features_follow_the_images(tmp_path, text):
    assert read_features(saved(tmp_path, text), IMAGES).tolist() == [[1], [2.5], [3]]


def test_the_92_objects_become_such_files(tmp_path, haid_home):
    random = np.random.default_rng(0)
    matrices = [np.abs(line[:, None] - line) for line in random.random((2, 92))]
    stimuli = [{"image": np.full((4, 4, 3), number, np.uint8)} for number in range(92)]
    kinds = {
        "categoryLabels": np.array(["face", "rand24", "body"], object),
        "categoryVectors": random.integers(2, size=(92, 3)),
    }
    savemat(tmp_path / "92_behavRDMs.mat", {"rdms_behav_92": [{"RDM": one} for one in matrices]})
    savemat(tmp_path / "Kriegeskorte_Neuron2008_supplementalData.mat", {"stimuli_92objs": stimuli} | kinds)
    assert main(["data", "objects92", "--from", str(tmp_path)]) == 0
    folder = haid_home / "data/objects92"
    names = sorted(path.name for path in folder.glob("images/*"))
    assert np.corrcoef(read_judgements(folder / "judgements", names)[1].ravel(), matrices[1].ravel())[0, 1] > 0.99999
    assert (read_features(folder / "categories.csv", names) == kinds["categoryVectors"][:, [0, 2]]).all()

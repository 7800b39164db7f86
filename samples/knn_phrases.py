"""What a made-up class might write for the knn assignment. `varied_class` draws from it.

`⟨a|b|c⟩` is a choice, commonest first. `⟨habit:a|b⟩` is one that a student mostly makes the same
way each time. `$name` is a variable, named from `NAMES`. Some choices are the usual mistakes.
"""

NAMES = {
    "n": "num_train n_train N n ntr",
    "m": "num_test n_test M m nte",
    "a": "train x_train_flat train_flat A xtr flat_train",
    "b": "test x_test_flat test_flat B xte flat_test",
    "d": "dists distances D out result",
    "i": "i row r idx",
    "j": "j col c jdx",
    "diff": "diff delta dif gap",
    "aa": "train_sq train_norm a2 sq_train",
    "bb": "test_sq test_norm b2 sq_test",
    "ab": "cross dot ab inner prod",
    "near": "indices nearest neighbors topk_idx knn",
    "votes": "labels votes closest_y near_labels",
    "counts": "counts tally freq hist",
    "pred": "y_pred preds predictions answer",
    "xs": "x_folds x_train_folds xf x_parts",
    "ys": "y_folds y_train_folds yf y_parts",
    "xt": "x_tr x_rest train_x x_fit",
    "yt": "y_tr y_rest train_y y_fit",
    "xv": "x_val x_held val_x",
    "yv": "y_val y_held val_y",
    "model": "classifier knn clf model",
    "scores": "k_to_accuracies results accs table",
    "acc": "acc accuracy score",
    "best": "best_k best k_best winner",
    "top": "best_acc best_mean max_acc highest",
    "mean": "mean avg mean_acc average",
    "folds": "folds parts chunks pieces",
    "size": "size fold_size base q",
    "extra": "remainder extra rem left",
    "start": "start pos begin lo",
    "end": "end stop hi",
}


def _count(x: str) -> str:
    return f"⟨len:{x}.shape[0]|len({x})|{x}.size(0)|{x}.size()[0]⟩"


def _flat(x: str, count: str) -> str:
    return (
        f"⟨flat:{x}.reshape({count}, -1)|{x}.view({count}, -1)|{x}.flatten(1)"
        f"|{x}.flatten(start_dim=1)|torch.flatten({x}, 1)|torch.reshape({x}, ({count}, -1))⟩"
    )


def _square(x: str) -> str:
    return f"⟨square:{x} ** 2|{x}.pow(2)|{x} * {x}|torch.square({x})|{x}.square()⟩"


def _sum(x: str, axis: str = "") -> str:
    return f"⟨sum:({x}).sum({axis})|torch.sum({x}{', ' * bool(axis)}{axis})⟩"


_ROWS = "⟨dim:dim=1|1|axis=1|dim=-1⟩"
_SIZES = f"$n = {_count('x_train')}\n$m = {_count('x_test')}\n"
_SIZES = f"⟨sizes:{_SIZES}|$n, $m = {_count('x_train')}, {_count('x_test')}\n⟩"
_FLAT = f"$a = {_flat('x_train', '$n')}\n$b = {_flat('x_test', '$m')}\n"
_ZEROS = (
    "$d = ⟨zeros:torch.zeros(⟨$n, $m|($n, $m)⟩, dtype=x_train.dtype⟨|, device=x_train.device⟩)"
    "|x_train.new_zeros($n, $m)|torch.zeros($n, $m)|torch.empty(($n, $m), dtype=x_train.dtype)⟩\n"
)
_RETURN = "return ⟨$d|$d|$d|$d|$d.sqrt()|$d.to(x_train.dtype)|torch.sqrt($d)⟩"
_PAIRS = "for $i in range($n):\n    for $j in range($m):\n        "
_NEAREST = (
    "⟨$near = torch.topk({0}, k, {1}largest=False)⟨.indices|[1]⟩"
    "|_, $near = ⟨torch.topk({0}, |{0}.topk(⟩⟨k|k=k⟩, {1}largest=False)"
    "|$near = ⟨torch.argsort({0}, {1})|{0}.argsort({1})⟩[:k]"
    "|$near = torch.sort({0}, {1})⟨.indices|[1]⟩[:k]|_, $near = torch.topk(-{0}, k, {1})⟩"
)
_VOTE = (
    "⟨$counts = torch.bincount($votes)\n    $pred[$j] = ⟨torch.argmax($counts)|$counts.argmax()⟩"
    "|$pred[$j] = ⟨torch.bincount($votes)|$votes.bincount()⟩.argmax()⟨|.item()⟩"
    "|$pred[$j] = ⟨torch.mode($votes)|$votes.mode()⟩⟨.values|[0]|.values.item()⟩"
    "|$best, $counts = ⟨torch.unique($votes, |$votes.unique(⟩return_counts=True)\n"
    "    $pred[$j] = $best[⟨$counts.argmax()|torch.argmax($counts)⟩]"
    "|$counts = {}\n    for $i in $votes.tolist():\n        $counts[$i] = $counts.get($i, 0) + 1\n"
    "    $pred[$j] = ⟨max(sorted($counts), key=$counts.get)|max($counts, key=$counts.get)"
    "|min($counts, key=lambda $i: (-$counts[$i], $i))⟩⟩"
)
_JOIN = "⟨cat:torch.cat|torch.cat|torch.concat⟩"
_REST = (
    "⟨rest:{0}[:$i] + {0}[$i + 1:]|[{0}[$j] for $j in range(num_folds) if $j != $i]"
    "|[$diff for $j, $diff in enumerate({0}) if $j != $i]⟩⟨along:|, dim=0|, 0⟩"
)
_FIT = f"$xt = {_JOIN}({_REST.format('$xs')})\n$yt = {_JOIN}({_REST.format('$ys')})\n"
_FIT += "⟨$xv = $xs[$i]\n$yv = $ys[$i]|$xv, $yv = $xs[$i], $ys[$i]⟩\n"
_FIT += "$model = KnnClassifier($xt, $yt)\n"
_SCORE = (
    "⟨$model.check_accuracy($xv, $yv, ⟨k=k, quiet=True|k, quiet=True|k, True|k=k⟩)"
    "|$model.check_accuracy($xv, $yv, k=k, quiet=True)"
    "|($model.predict($xv, ⟨k=k|k⟩) == $yv)⟨.float().mean().item()|.sum().item() / len($yv)⟩⟩"
)
_MEAN = "⟨sum({0}) / len({0})|sum({0}) / len({0})|torch.tensor({0}).mean()⟨.item()|⟩|sum({0})⟩"


def _in(block: str, levels: int) -> str:
    return "    " * levels + block.rstrip("\n").replace("\n", "\n" + "    " * levels) + "\n"


# For each exercise, a body for each of its stubs.
CODE = {
    "compute_distances_two_loops": [
        f"{_SIZES}{_ZEROS}⟨{_FLAT}{_PAIRS}⟨$d[$i, $j] = {_sum(_square('($a[$i] - $b[$j])'))}"
        f"|$diff = $a[$i] - $b[$j]\n        $d[$i, $j] = ⟨{_sum(_square('$diff'))}|$diff @ $diff⟩⟩"
        f"|{_PAIRS}⟨$diff = x_train[$i] - x_test[$j]\n"
        f"        $d⟨[$i, $j]|[$i][$j]⟩ = {_sum(_square('$diff'))}"
        f"|$d⟨[$i, $j]|[$i][$j]⟩ = {_sum(_square('(x_train[$i] - x_test[$j])'))}⟩"
        "|for $i, $a in enumerate(x_train):\n    for $j, $b in enumerate(x_test):\n"
        f"        $d[$i, $j] = {_sum(_square('($a - $b)'))}⟩\n{_RETURN}"
    ],
    "compute_distances_one_loop": [
        f"{_SIZES}{_FLAT}{_ZEROS}⟨for $i in range($n):\n    "
        f"⟨$d⟨[$i]|[$i, :]⟩ = {_sum(_square('($b - $a[$i])'), _ROWS)}"
        "|$diff = ⟨$b - $a[$i]|$a[$i] - $b|$a[$i].unsqueeze(0) - $b⟩\n"
        f"    $d⟨[$i]|[$i, :]⟩ = {_sum(_square('$diff'), _ROWS)}⟩"
        f"|for $j in range($m):\n    $d[:, $j] = {_sum(_square('($a - $b[$j])'), _ROWS)}"
        f"|for $i, $diff in enumerate($a):\n    $d[$i] = {_sum(_square('($b - $diff)'), _ROWS)}⟩"
        f"\n{_RETURN}"
    ],
    "compute_distances_no_loops": [
        f"⟨{_SIZES}{_FLAT}|$a = {_flat('x_train', _count('x_train'))}\n"
        f"$b = {_flat('x_test', _count('x_test'))}\n⟩"
        f"$aa = ⟨{_sum(_square('$a'), _ROWS + ', keepdim=True')}"
        f"|{_sum(_square('$a'), _ROWS)}⟨.view(-1, 1)|.unsqueeze(1)|[:, None]|.reshape(-1, 1)⟩⟩\n"
        f"$bb = {_sum(_square('$b'), _ROWS)}⟨||.view(1, -1)|.unsqueeze(0)|[None, :]⟩\n"
        "$ab = ⟨$a @ $b⟨.T|.t()⟩|torch.⟨mm|matmul⟩($a, $b⟨.t()|.T|.transpose(0, 1)⟩)"
        "|$a.mm($b.t())⟩\n"
        "$d = ⟨$aa + $bb - 2 * $ab|$aa - 2 * $ab + $bb|-2 * $ab + $aa + $bb|$aa + $bb - $ab⟩\n"
        f"⟨{_RETURN}|{_RETURN}|return ⟨$d.clamp(min=0)|torch.clamp($d, min=0)|$d.clamp_min(0)⟩⟩"
    ],
    "predict_labels": [
        "⟨$m = dists.shape[1]|$n, $m = dists.shape|$m = dists.size(1)⟩\n"
        "$pred = torch.⟨zeros|zeros|empty⟩($m, dtype=⟨torch.int64|torch.long|y_train.dtype⟩)\n"
        f"⟨for $j in range($m):\n    {_NEAREST.format('dists[:, $j]', '')}\n"
        f"    $votes = y_train[$near]\n    {_VOTE}"
        f"|{_NEAREST.format('dists', 'dim=0, ')}\nfor $j in range($m):\n"
        f"    $votes = ⟨y_train[$near[:, $j]]|y_train[$near][:, $j]⟩\n    {_VOTE}⟩\nreturn $pred"
    ],
    "KnnClassifier": [
        "⟨self.x_train = x_train\nself.y_train = y_train|self.x_train = x_train\n"
        "self.y_train = y_train|self.x_train, self.y_train = x_train, y_train"
        "|self.x_train = x_train.clone()\nself.y_train = y_train.clone()⟩",
        "$d = compute_distances_⟨no_loops|no_loops|no_loops|one_loop⟩(self.x_train, x_test)\n"
        "⟨return predict_labels($d, self.y_train, ⟨k|k=k⟩)"
        "|$pred = predict_labels($d, self.y_train⟨, k|, k=k|⟩)\nreturn $pred⟩",
    ],
    "split_folds": [
        "⟨return list(⟨torch.tensor_split(x, |x.tensor_split(⟩num_folds⟨|, dim=0⟩))"
        "|return list(⟨torch.chunk(x, |x.chunk(⟩num_folds⟨|, dim=0⟩))"
        f"|$n = {_count('x')}\n⟨$size = $n // num_folds\n$extra = $n % num_folds"
        "|$size, $extra = divmod($n, num_folds)⟩\n"
        "⟨$folds = []\n$start = 0\nfor $i in range(num_folds):\n"
        "    ⟨$end = $start + $size + ⟨(1 if $i < $extra else 0)|($i < $extra)|int($i < $extra)⟩"
        "|$end = $start + $size\n    if $i < $extra:\n        $end += 1⟩\n"
        "    $folds.append(x[$start:$end])\n    $start = $end\nreturn $folds"
        "|$folds = ⟨[$size + 1] * $extra + [$size] * (num_folds - $extra)"
        "|[$size + (1 if $i < $extra else 0) for $i in range(num_folds)]⟩\n"
        "return list(⟨torch.split(x, $folds)|x.split($folds)⟩)"
        "|return [x[$i * $size:($i + 1) * $size] for $i in range(num_folds)]⟩⟩"
    ],
    "knn_cross_validate": [
        "$xs = split_folds(x_train, num_folds)\n$ys = split_folds(y_train, num_folds)\n"
        "⟨$scores = ⟨{}|dict()⟩\nfor k in k_choices:\n    ⟨$scores[k] = []\n"
        f"    for $i in range(num_folds):\n{_in(_FIT, 2)}"
        f"        ⟨$acc = {_SCORE}\n        $scores[k].append($acc)|$scores[k].append({_SCORE})⟩"
        f"|$folds = []\n    for $i in range(num_folds):\n{_in(_FIT, 2)}"
        f"        $folds.append({_SCORE})\n    $scores[k] = $folds⟩"
        f"|$scores = {{k: [] for k in k_choices}}\nfor $i in range(num_folds):\n{_in(_FIT, 1)}"
        f"    for k in k_choices:\n        ⟨$acc = {_SCORE}\n        $scores[k].append($acc)"
        f"|$scores[k].append({_SCORE})⟩⟩\nreturn $scores"
    ],
    "knn_get_best_k": [
        "⟨$best = ⟨None|0|-1⟩\n$top = ⟨-1|0|-1.0|float('-inf')⟩\n"
        "⟨for k in ⟨sorted(k_to_accuracies)|sorted(k_to_accuracies.keys())|k_to_accuracies⟩:\n"
        f"    ⟨$acc = k_to_accuracies[k]\n    $mean = {_MEAN.format('$acc')}"
        f"|$mean = {_MEAN.format('k_to_accuracies[k]')}⟩"
        "|for k, $acc in ⟨k_to_accuracies.items()|sorted(k_to_accuracies.items())⟩:\n"
        f"    $mean = {_MEAN.format('$acc')}⟩\n"
        "    if ⟨$mean > $top|$mean > $top or ($mean == $top and k < $best)|$mean >= $top⟩:\n"
        "        ⟨$top = $mean\n        $best = k|$best, $top = k, $mean⟩\nreturn $best"
        f"|$mean = {{k: {_MEAN.format('$acc')} for k, $acc in k_to_accuracies.items()}}\n"
        "⟨return max(⟨sorted($mean)|$mean⟩, key=⟨$mean.get|lambda k: $mean[k]⟩)"
        "|$top = max($mean.values())\nreturn min(k for k in $mean if $mean[k] == $top)"
        "|return min($mean, key=lambda k: (-$mean[k], k))⟩⟩"
    ],
}

# A student's own cells, and lines that they leave in an answer.
SCRATCH = [
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "$a = torch.⟨randn|rand|ones⟩(⟨5|10|4|3⟩, ⟨3|2|4⟩)\n$b = torch.randn(⟨4|2|6⟩, 3)\n"
    "print(⟨$a.shape, $b.shape|$a @ $b.T|$a.sum(dim=1)⟩)",
    "print(split_folds(torch.arange(⟨10|7|11|5⟩), ⟨3|4|5|2⟩))",
    "$votes = torch.tensor(⟨[1, 2, 2, 3]|[0, 1, 1]|[1, 1, 2, 2]⟩)\n"
    "⟨torch.bincount($votes)|torch.mode($votes)|$votes.unique(return_counts=True)⟩",
]
COMMENTS = [
    "⟨flatten|reshape|Flatten⟩ ⟨the images|each sample|the inputs⟩ ⟨|into vectors|to one row each⟩",
    "⟨loop|iterate|go⟩ over ⟨all|each of|⟩ the ⟨training|test⟩ ⟨samples|images|points⟩",
    "⟨compute|calculate|get⟩ the ⟨squared Euclidean distance|distance|result⟩⟨| for each pair⟩",
    "⟨use broadcasting|broadcast⟩ ⟨here|to avoid the loop|so that the shapes match⟩",
    "⟨store|save|keep⟩ the ⟨result|best one so far|values⟩⟨| for later| in the output⟩",
    "⟨ties go to|on a tie take|break ties with⟩ the ⟨smallest|smaller|lowest⟩ ⟨label|one|value⟩",
    "⟨TODO|note|NB⟩: ⟨check the shape|this is slow|not sure about this⟩⟨| but it passes⟩",
]

_SO = "⟨so:so|therefore|which means that|and thus|hence|and that is why⟩"
_AS = "⟨as:because|since|as|due to the fact that⟩"
_ITEM = "⟨item:sample|image|point|example⟩"
_NEXT = "⟨next:neighbour|neighbor⟩"
_OPEN = "⟨open:||I think |In my opinion |We can see that |It turns out that |Here ⟩"

# For each question, the points that an answer makes. A student leaves some out.
PROSE = {
    "missing-term": [
        f"{_OPEN}⟨the first ⟨one|version|shortcut|student⟩ ⟨is always right|is correct|still "
        f"works|gives the same {_NEXT}s⟩|⟨leaving out|dropping|removing|ignoring⟩ the test "
        f"⟨term|squares|norm⟩ ⟨is fine|does not matter|changes nothing|is harmless⟩⟩ {_AS} "
        "⟨⟨the|this|that⟩ ⟨term|value|number⟩ is ⟨the same|constant|equal|identical⟩ for "
        f"⟨every|each|any⟩ training {_ITEM}|⟨we|you⟩ ⟨add|subtract|remove⟩ ⟨the same number|a "
        "constant|one fixed amount⟩ ⟨in|across|all down⟩ ⟨the whole|each|a⟩ column|it ⟨only "
        f"depends|depends only⟩ on the test {_ITEM}⟩.",
        f"{_SO} ⟨the ⟨order|ranking|ordering⟩ ⟨of the distances |within a column |⟩⟨does not "
        f"change|stays the same|is preserved|is not affected⟩|the ⟨nearest|closest⟩ {_NEXT} ⟨is "
        "still the same|does not move|remains the minimum⟩|⟨argmin|topk|sorting⟩ "
        "⟨returns|gives|picks⟩ the same ⟨indices|result|rows⟩⟩.",
        "⟨The second ⟨one|version|shortcut⟩ ⟨can be wrong|is wrong|fails|does not work⟩|⟨We "
        "cannot|You can't|It is not safe to⟩ ⟨drop|leave out|skip⟩ the training "
        f"⟨term|squares|norm⟩⟩ {_AS} ⟨⟨it|this term|the norm⟩ ⟨is "
        f"different|differs|varies|changes⟩ ⟨for each {_ITEM}|from row to row|between training "
        f"{_ITEM}s⟩|⟨large|bright|big⟩ {_ITEM}s ⟨would look closer|get an advantage|are "
        "favoured⟩⟨| than they are| by the dot product⟩⟩.",
        "⟨For example|E.g.|As an example|To see this⟩, ⟨take|with|consider|suppose we have⟩ "
        f"training {_ITEM}s ⟨1|0|2⟩ and ⟨10|5|100|3|4⟩ and ⟨the|a⟩ test {_ITEM} ⟨1|2|1.5⟩⟨: then|,"
        " where|. Now⟩ ⟨the ⟨far|larger|second|wrong⟩ one ⟨is chosen|wins|gets the smaller "
        f"value|comes first⟩|we ⟨pick|choose|get⟩ the wrong {_NEXT}⟩⟨| even though it is further "
        "away| by mistake⟩.",
    ],
    "small-class": [
        f"{_OPEN}⟨the small class ⟨has|can get|receives|can only ever have⟩ ⟨at most|only|a "
        f"maximum of|no more than⟩ ⟨4|four⟩ votes|there are ⟨only|just⟩ ⟨4|four⟩ {_ITEM}s "
        "⟨in|of|from⟩ the ⟨small|rare|minority⟩ class⟩⟨|, whatever k is| in the training set| "
        f"among the {_NEXT}s⟩.",
        f"{_SO} ⟨the ⟨largest|biggest|maximum|highest⟩ k is|k can be at most|the answer is⟩ "
        f"⟨7|7|7|8|4⟩⟨, {_AS} ⟨it|the small class⟩ ⟨then wins|still wins|has the majority⟩ ⟨4 to "
        "3|by one vote|with 4 against 3⟩||, which leaves 3 for the ⟨other|big|large⟩ class⟩.",
        "⟨With|For|At|If we use⟩ k = 8 ⟨there is a tie|the vote is 4 to 4|both classes get 4 "
        "votes|it is a draw⟩⟨ and|, and|, but⟩ ⟨the tie goes to|the winner is|we return|our rule "
        "picks⟩ ⟨the smaller label|label 0|the smallest label|the lower index⟩.",
        "⟨If|When|Once⟩ ⟨the labels are ⟨swapped|exchanged|switched⟩|the small class "
        "⟨has|is|gets⟩ label 0|we ⟨swap|exchange|flip⟩ the labels⟩, ⟨it wins ⟨the tie|ties|that "
        f"case too⟩|the tie ⟨is in its favour|goes the other way|helps it⟩⟩ {_SO} ⟨k = 8 ⟨works|is"
        " possible|is the largest⟩|the ⟨answer|limit|maximum⟩ ⟨becomes|is|goes up to⟩ 8⟩.",
    ],
    "always-wrong": [
        f"{_OPEN}⟨when|if|each time⟩ ⟨we|you⟩ ⟨hold out|remove|leave out|take away⟩ ⟨one|an|a "
        f"single⟩ {_ITEM}, ⟨its ⟨own |⟩class ⟨has only|is left with|keeps⟩ ⟨4|four⟩ "
        f"⟨votes|members|{_ITEM}s⟩ ⟨and the other has 5|against 5|while the other class has "
        "five⟩|the ⟨other|opposite|wrong⟩ class ⟨is the majority|has more votes|outnumbers it⟩⟨| "
        "in the training folds| by one⟩⟩.",
        f"⟨All ⟨nine|9|the other|remaining⟩ {_ITEM}s vote|With k = 9 ⟨everything|the whole set⟩ is"
        f" a {_NEXT}|The distances ⟨do not matter|are irrelevant|play no role⟩⟩, {_SO} ⟨the "
        "prediction is ⟨always wrong|wrong every time|never right⟩|the accuracy is "
        "⟨0|zero|exactly 0⟩⟨| on every fold| in all ten folds⟩|every fold ⟨fails|is "
        "misclassified⟩⟩.",
        "⟨Reversing|Flipping|Inverting⟩ ⟨the predictions|the output|it|the classifier⟩ "
        "⟨gives|would get|only reaches|results in⟩ ⟨about 50%|50% accuracy|chance level|one "
        f"half|100%⟩ ⟨on new {_ITEM}s|on unseen data|on a test set|in practice⟩ {_AS} ⟨it ⟨always "
        "predicts|outputs|just returns⟩ ⟨the same|one|a constant⟩ ⟨class|label|answer⟩|the model "
        "⟨has learned nothing|ignores the pixels|never looks at the input⟩⟩.",
        "⟨The ⟨score|result|zero⟩ ⟨is an artefact of|comes from|is caused by|only reflects⟩|⟨The "
        "problem|The real cause|What misleads us⟩ is⟩ ⟨the way we split|leave-one-out|the class "
        "balance|which one was left out⟩⟨|, not the data| and nothing else⟩.",
    ],
}

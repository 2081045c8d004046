"""The sentences of the worked steps, in English and in the Chinese of Zhou Zhihua's textbook."""

LANGUAGES = ("en", "zh")

_PHRASES = {
    # The opening, by criterion.
    "title": ("Growing a tree for {target} by {algorithm}", "用 {algorithm} 生成预测“{target}”的决策树"),
    "entropy rule": (
        "Each node takes the split with the highest information gain: Gain = Ent(D) - Σ |Dv|/|D| Ent(Dv).",
        "每个结点选择信息增益最大的划分：Gain = Ent(D) - Σ |Dv|/|D| Ent(Dv)。",
    ),
    "gain_ratio rule": (
        "Among the splits whose gain reaches the average, each node takes the highest gain ratio: Gain / IV.",
        "每个结点先找出信息增益不低于平均水平的划分，再从中选择增益率 Gain / IV 最高的。",
    ),
    "gini rule": (
        "Each node takes the split that lowers Gini most: from Gini(D) to the Gini index, Σ |Dv|/|D| Gini(Dv).",
        "每个结点选择使基尼值下降最多的划分：从 Gini(D) 降到基尼指数 Σ |Dv|/|D| Gini(Dv)。",
    ),
    "squared_error rule": (
        "Each node takes the split that lowers the variance most: to Σ |Dv|/|D| Var(Dv). A variance divides by n.",
        "每个结点选择使方差下降最多的划分：降到 Σ |Dv|/|D| Var(Dv)。方差以 n 为分母。",
    ),
    "costs": (
        "Mistakes differ in cost, so impurity weighs each class by what mistaking it costs, and a leaf gives the "
        "cheapest answer.",
        "各种错误的代价不同，因此计算纯度时按误分代价给各类加权，叶结点取期望代价最小的类别。",
    ),
    "charged cuts": (
        "The gain of a numeric column is less log2(thresholds tried) / rows, as in C4.5 release 8.",
        "与 C4.5 第 8 版一致，连续属性的信息增益已减去 log2(候选划分点数) / 样本数。",
    ),
    # A node.
    "node": ("Node {id}: {rule}", "结点 {id}：{rule}"),
    "all rows": ("all rows", "全部样本"),
    "comma": (", ", "，"),
    "class count": ("{label}: {count}", "{label}：{count}"),
    "class rows": ("Rows: {rows} ({counts}).", "样本数 {rows}（{counts}）。"),
    "number rows": ("Rows: {rows}, with mean {mean}.", "样本数 {rows}，均值 {mean}。"),
    "more": ("and {count:,} more", "及另外 {count:,} 个"),
    "by level": ("{column}, by level", "{column}（按取值）"),
    "cannot split": ("Cannot split these rows: {columns}.", "不能划分这些样本的属性：{columns}。"),
    "known share": (
        "Where values are missing, the gain is that on the known rows, D~, times their share ρ.",
        "有缺失值时，先在无缺失值样本 D~ 上计算增益，再乘以这些样本所占的比例 ρ。",
    ),
    "average": (
        "The average gain is {average}, which is reached by: {columns}.",
        "平均信息增益为 {average}，不低于平均水平的属性：{columns}。",
    ),
    "tie": ("Tied: {columns}. The earliest column wins.", "{columns} 并列最优，取最靠前的属性。"),
    "best": ("Best split: {split}, with {measure} {score}.", "最优划分：{split}，{measure}为 {score}。"),
    "fractional": (
        "A row with no value goes down every branch, with these parts of its weight: {shares}.",
        "缺失该属性的样本同时进入所有分支，权重分别乘以：{shares}。",
    ),
    "surrogate": (
        "A row with no value follows the first of these surrogates that it has: {columns}.",
        "缺失该属性的样本依次改用替代属性：{columns}。",
    ),
    "heaviest": ("A row with no value takes the heaviest branch.", "缺失该属性的样本进入样本最多的分支。"),
    "validated": (
        "With this split, the {measure} goes from {before} to {after}.",
        "划分前{measure}为 {before}，划分后为 {after}。",
    ),
    "leaf": ("Leaf: {answer}.", "标记为叶结点：{answer}。"),
    "class tie": (
        "Leaf: {answer}, the earliest of the classes that tie.",
        "标记为叶结点：{answer}（类别并列，取最靠前的）。",
    ),
    # Why a node stopped.
    "empty": ("No row comes here, so the parent's answer stands.", "没有样本落入此分支，沿用父结点的结果。"),
    "pure": ("All rows have the same target.", "所有样本的标记相同，无需划分。"),
    "max_depth": ("The depth has reached max_depth.", "深度已达到 max_depth。"),
    "light": (
        "The rows weigh less than min_samples_split, twice min_samples_leaf, or one row.",
        "样本权重不足 min_samples_split、min_samples_leaf 的两倍或一个样本。",
    ),
    "cp": ("The node loses less than cp charges for one more leaf.", "此结点的损失不超过 cp 规定的一个叶结点的代价。"),
    "no_split": ("No column separates these rows in a way that is allowed.", "没有属性能在限制条件内划分这些样本。"),
    "min_gain": ("Its gain is below min_gain, so it is not made.", "其增益小于 min_gain，不划分。"),
    "no_gain": ("It gains too little for this algorithm, so it is not made.", "其增益达不到此算法的要求，不划分。"),
    "pre": ("That is no better, so the split is not made.", "没有提升，预剪枝禁止划分。"),
    "max_leaf_nodes": ("A split would pass max_leaf_nodes.", "再划分将超过 max_leaf_nodes。"),
    # Names in tables.
    "branch": ("branch", "分支"),
    "split": ("split", "划分"),
    "rows": ("rows", "样本数"),
    "classes": ("classes", "类别"),
    "mean": ("mean", "均值"),
    "note": ("note", "备注"),
    "threshold": ("threshold of {column}", "{column}的候选划分点"),
    "entropy": ("entropy", "信息熵"),
    "gini": ("Gini", "基尼值"),
    "squared_error": ("variance", "方差"),
    "entropy after": ("entropy after", "划分后信息熵"),
    "gini after": ("Gini index", "基尼指数"),
    "squared_error after": ("variance after", "划分后方差"),
    "entropy gain": ("gain", "信息增益"),
    "gain_ratio gain": ("gain", "信息增益"),
    "gini gain": ("fall in Gini", "基尼值下降"),
    "squared_error gain": ("fall in variance", "方差下降"),
    "intrinsic value": ("intrinsic value", "固有值"),
    "gain ratio": ("gain ratio", "增益率"),
    "is best": ("best", "最优"),
    "is tied": ("tie", "并列"),
    "below average": ("gain below average", "增益低于平均"),
    # Pruning: each way's heading, its rule, and the names of the two figures that it compares.
    "node id": ("node", "结点"),
    "decision": ("decision", "决策"),
    "kept": ("keep the split", "保留划分"),
    "cut": ("make a leaf", "剪枝"),
    "raised": ("raise the heaviest branch", "提升最大分支"),
    "accuracy": ("validation accuracy", "验证集精度"),
    "cost": ("validation cost per row", "验证集平均代价"),
    "error": ("validation mean squared error", "验证集均方误差"),
    "pre heading": ("Pre-pruning", "预剪枝"),
    "pre rule": ("A split is made only if the whole tree's {measure} improves.", "只有整棵树的{measure}变好时才划分。"),
    "pre first": ("before the split", "划分前"),
    "pre second": ("after the split", "划分后"),
    "post heading": ("Post-pruning", "后剪枝"),
    "post rule": (
        "From the bottom up, each split is tried as a leaf, and judged by the whole tree's {measure}.",
        "自底向上，尝试把每个非叶结点替换为叶结点，并比较整棵树的{measure}。",
    ),
    "post first": ("before the cut", "剪枝前"),
    "post second": ("after the cut", "剪枝后"),
    "collapse heading": ("Collapsing", "折叠"),
    "collapse rule": (
        "A subtree that saves no training errors becomes a leaf.",
        "不能减少训练错误的子树替换为叶结点。",
    ),
    "collapse first": ("errors of the subtree", "子树的错误数"),
    "collapse second": ("errors of a leaf", "叶结点的错误数"),
    "pessimistic heading": ("Pessimistic pruning", "悲观剪枝"),
    "pessimistic rule": (
        "Each leaf is charged the upper confidence limit of its errors. The smaller tree wins within 0.1 errors.",
        "以错误数的置信上限作为叶结点的估计错误数；相差不超过 0.1 时取较小的树。",
    ),
    "pessimistic first": ("as a subtree", "保留子树"),
    "pessimistic second": ("as a leaf", "替换为叶结点"),
    "as raised": ("with a branch raised", "提升最大分支后"),
    "cp heading": ("Cost-complexity pruning", "代价复杂度剪枝"),
    "cp rule": (
        "A split stays if, for each leaf that it adds, it saves more than cp of the root's training loss.",
        "每增加一个叶结点所减少的训练损失（以根结点的损失为 1）大于 cp 时，才保留划分。",
    ),
    "cp first": ("saves per leaf", "每个叶结点的收益"),
    "cp second": ("cp", "cp"),
    "ccp_alpha heading": ("Cost-complexity pruning", "代价复杂度剪枝"),
    "ccp_alpha rule": (
        "A split stays if, for each leaf that it adds, it lowers the tree's impurity by more than ccp_alpha.",
        "每增加一个叶结点所降低的不纯度大于 ccp_alpha 时，才保留划分。",
    ),
    "ccp_alpha first": ("saves per leaf", "每个叶结点的收益"),
    "ccp_alpha second": ("ccp_alpha", "ccp_alpha"),
    "cv": ("Cross-validation chose cp from these steps.", "cp 由交叉验证从下列各步中选出。"),
    "leaves": ("leaves", "叶结点数"),
    "cv error": ("cross-validated error", "交叉验证误差"),
    "standard error": ("standard error", "标准误"),
    "no verdicts": ("There is no split to judge.", "没有需要考察的划分。"),
    # The end.
    "result": ("The finished tree, as rules", "最终的决策树（规则形式）"),
    "if": ("if", "如果"),
    "then": ("then {target}", "则{target}"),
}


def say(key: str, lang: str, **parts: object) -> str:
    """A phrase with its parts filled in."""
    return _PHRASES[key][LANGUAGES.index(lang)].format(**parts)

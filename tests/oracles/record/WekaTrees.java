// Fit Weka's trees and print each as one line of JSON. The arguments are pairs: a learner, then an ARFF file.
// Weka has no public accessors for a tree's nodes, so this reads them by reflection.

import java.io.FileReader;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import weka.classifiers.Classifier;
import weka.classifiers.trees.Id3;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.classifiers.trees.j48.Distribution;
import weka.core.Attribute;
import weka.core.Instances;
import weka.core.Version;

public class WekaTrees {
    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < arguments.length; i += 2) {
            String[] words = arguments[i].split(" ");
            String[] options = Arrays.copyOfRange(words, 1, words.length);
            Classifier model = Classifier.forName("weka.classifiers.trees." + words[0], options);
            Instances rows = new Instances(new FileReader(arguments[i + 1]));
            rows.setClassIndex(rows.numAttributes() - 1);
            model.buildClassifier(rows);

            List<Integer> classes = new ArrayList<>();
            List<String> probabilities = new ArrayList<>();
            for (int row = 0; row < rows.numInstances(); row++) {
                classes.add((int) model.classifyInstance(rows.instance(row)));
                probabilities.add(Arrays.toString(model.distributionForInstance(rows.instance(row))));
            }
            String tree = model instanceof J48
                ? j48Node(field(J48.class, model, "m_root"), rows, 0)
                : id3Node((Id3) model, rows);
            System.out.printf(
                "{\"version\":\"%s\",\"tree\":%s,\"class\":%s,\"proba\":%s}%n",
                Version.VERSION, tree, classes, probabilities);
        }
    }

    /** `label` is the class that Weka prints for this node as a branch of its parent. An empty leaf has no other. */
    static String j48Node(ClassifierTree node, Instances header, int label) throws Exception {
        ClassifierSplitModel split = field(ClassifierTree.class, node, "m_localModel");
        Distribution weights = split.distribution();
        double[] counts = new double[weights.numClasses()];
        Arrays.setAll(counts, weights::perClass);
        String json = "{\"class\":" + (weights.total() > 0 ? weights.maxClass() : label)
            + ",\"counts\":" + Arrays.toString(counts);
        if (WekaTrees.<Boolean>field(ClassifierTree.class, node, "m_isLeaf")) {
            return json + "}";
        }
        int column = ((C45Split) split).attIndex();
        if (header.attribute(column).isNumeric()) {
            json += ",\"threshold\":" + field(C45Split.class, split, "m_splitPoint");
        }
        ClassifierTree[] branches = field(ClassifierTree.class, node, "m_sons");
        List<String> children = new ArrayList<>();
        for (int branch = 0; branch < branches.length; branch++) {
            children.add(j48Node(branches[branch], header, weights.maxClass(branch)));
        }
        return json + ",\"column\":" + column + ",\"children\":" + children + "}";
    }

    /** Id3 keeps no counts, and no class at a split, so those come from the rows that reach the node. */
    static String id3Node(Id3 node, Instances rows) throws Exception {
        int[] counts = rows.attributeStats(rows.classIndex()).nominalCounts;
        String json = "{\"counts\":" + Arrays.toString(counts) + ",\"class\":";
        Attribute column = field(Id3.class, node, "m_Attribute");
        if (column == null) {
            double label = field(Id3.class, node, "m_ClassValue");
            return json + (Double.isNaN(label) ? "null" : String.valueOf((int) label)) + "}";
        }
        Id3[] branches = field(Id3.class, node, "m_Successors");
        List<String> children = new ArrayList<>();
        for (int level = 0; level < branches.length; level++) {
            Instances reaching = new Instances(rows, 0);
            for (int row = 0; row < rows.numInstances(); row++) {
                if (rows.instance(row).value(column) == level) {
                    reaching.add(rows.instance(row));
                }
            }
            children.add(id3Node(branches[level], reaching));
        }
        return json + weka.core.Utils.maxIndex(counts) + ",\"column\":" + column.index()
            + ",\"children\":" + children + "}";
    }

    @SuppressWarnings("unchecked")
    static <T> T field(Class<?> owner, Object object, String name) throws Exception {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return (T) field.get(object);
    }
}

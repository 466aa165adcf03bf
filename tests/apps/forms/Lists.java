import java.awt.GridLayout;
import java.util.stream.IntStream;
import javax.swing.*;
import javax.swing.tree.DefaultMutableTreeNode;

/** A list, a tree, a table and a combo box, each with more rows than show. The title tells the last choice. */
public class Lists {
    static String[] names(String kind) {
        return IntStream.range(0, 40).mapToObj(number -> kind + " " + number).toArray(String[]::new);
    }

    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JFrame window = new JFrame("Lists");
            window.setLayout(new GridLayout(2, 2));
            JList<String> list = new JList<>(names("Item"));
            list.addListSelectionListener(event -> window.setTitle(list.getSelectedValue()));
            DefaultMutableTreeNode root = new DefaultMutableTreeNode("Root");
            for (String name : names("Branch")) {
                DefaultMutableTreeNode branch = new DefaultMutableTreeNode(name);
                branch.add(new DefaultMutableTreeNode("Leaf"));
                root.add(branch);
            }
            JTree tree = new JTree(root);
            tree.addTreeSelectionListener(event -> window.setTitle(event.getPath().getLastPathComponent() + ""));
            JTable table = new JTable(40, 12);
            table.setAutoResizeMode(JTable.AUTO_RESIZE_OFF);
            for (int row = 0; row < 40; row++) table.setValueAt("Cell " + row, row, 11);
            JComboBox<String> box = new JComboBox<>(names("Option"));
            box.addActionListener(event -> window.setTitle(box.getSelectedItem() + ""));
            JPanel holder = new JPanel();
            holder.add(box);
            window.add(holder);
            for (JComponent view : new JComponent[] {list, tree, table}) window.add(new JScrollPane(view));
            window.setSize(500, 400);
            window.setVisible(true);
        });
    }
}

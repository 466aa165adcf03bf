import javax.swing.*;

/** Two internal frames that overlap, a menu, and an empty drop-down list above a tree. */
public class Frames {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JFrame window = new JFrame("Frames");
            JMenu menu = new JMenu("File");
            menu.add("Rename").addActionListener(event -> window.setTitle("Renamed"));
            window.setJMenuBar(new JMenuBar());
            window.getJMenuBar().add(menu);
            JDesktopPane desktop = new JDesktopPane();
            for (String title : new String[] {"Upper", "Lower"}) {
                JInternalFrame frame = new JInternalFrame(title);
                frame.add(new JTextField());
                frame.setBounds(20, 20, 300, 120);
                desktop.add(frame);
                frame.setVisible(true);
                frame.toBack();
            }
            JComboBox<String> empty = new JComboBox<>();
            window.add(empty, "North");
            window.add(desktop);
            window.add(new JTree(), "South");
            window.setSize(400, 400);
            window.setVisible(true);
        });
    }
}
